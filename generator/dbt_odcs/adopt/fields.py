"""Carries what an entry says of a struct's fields, which dbt-bigquery lists as columns such as `address.zip`."""

from dbt_odcs.adopt.annotations import add_config, add_description
from dbt_odcs.adopt.clauses import carry
from dbt_odcs.adopt.entries import Entry, refusal, split_test
from dbt_odcs.adopt.keywords import Property
from dbt_odcs.adopt.properties import part_at
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.model import Kind
from dbt_odcs.model.checks import ITEMS
from dbt_odcs.odcs.editing.parts import Part


def write_field(subject: Candidate, field: Entry, table: Part, properties: dict[str, Property]) -> None:
    if key := next((key for key in field.extras if key != "policy_tags"), None):
        message = f"A contract has no place for `{key}` of the field `{field.name}`"
        raise refusal(subject.at, message, "Move it under `config` or `config.meta` if dbt takes it there.")
    root, *steps = field.name.lower().split(".")
    own = properties.get(root)
    part, type_, present = (own.part, own.type.parsed, own.present) if own else (table, None, None)
    for step in steps:
        if type_ and type_.kind is Kind.ARRAY:
            part, type_ = part.inside("items"), type_.element
            present = next((each for each in present.children if each.path[-1] == ITEMS), None) if present else None
        found = [pair for pair in type_.fields if pair[0].lower() == step] if type_ else []
        if not found:
            message = f"The entry of `{subject.label}` describes `{field.name}`, but the table has no such field"
            raise refusal(subject.at, message, "Correct or remove it.")
        name, type_ = found[0]
        present = next((each for each in present.children if each.path[-1].lower() == step), None) if present else None
        part = part_at(part, "properties", present.at) if present else part.named("properties", name)
    add_description(part, field, present, subject.at)
    add_config(part, {**field.config, **field.extras}, present, subject.at, is_column=True)
    for constraint in field.constraints:
        if constraint.get("type") != "not_null":
            message = f"A contract cannot hold the `{constraint.get('type')}` constraint of the field `{field.name}`"
            raise refusal(subject.at, message, "Make it a test.")
        part.set("required", True)
    # They stay dbt tests: a clause would pass a null struct, and would look into arrays.
    for name, body in filter(None, map(split_test, field.tests)):
        carry({name: {"column_name": field.name, **body}}, table)
