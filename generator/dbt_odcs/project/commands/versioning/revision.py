"""A set of edits to a project's contracts and SQL, and the generated files that follow from them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.plan import plan
from dbt_odcs.dbt.user_project.dependencies import Dependencies
from dbt_odcs.dbt.user_project.facts import ModelFile
from dbt_odcs.dbt.user_project.properties_files import read_companion
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location, Severity, suggest
from dbt_odcs.model import Column, Contract, Version
from dbt_odcs.model.names import COMPANION_SUFFIXES, companion_stem
from dbt_odcs.model.privacy import is_sensitive
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.project.commands.generate import generation_of
from dbt_odcs.project.files.contracts import contracts_after, load_project_contracts
from dbt_odcs.project.files.dbt_files import read_facts
from dbt_odcs.project.files.root import Project, choose_dialects
from dbt_odcs.project.files.writer import FileChange, plan_edits


class Revision:
    def __init__(self, project: Project, adapters: Sequence[str], diagnostics: Diagnostics) -> None:
        self.project, self.diagnostics = project, diagnostics
        # Warnings are reported for the project as it will be, not as it was.
        before = Diagnostics()
        self.contracts = load_project_contracts(project, before)
        self.dialects = choose_dialects(project, adapters)
        self.facts = read_facts(project, before)
        self._of_reading = list(before)
        self.nodes = plan(self.contracts, self.facts, project.settings, self.dialects, before).nodes
        if before.has(Severity.ERROR):
            raise CannotProceed(each for each in before if each.severity is Severity.ERROR)
        self._contents: dict[str, bytes] = {}
        self._model_files: dict[str, ModelFile] = {}

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.facts, ((node.file.stem, node.name) for node in self.nodes if node.file))

    def sensitive_upstream(self, node: BoundNode) -> dict[str, tuple[BoundNode, Column]]:
        """Finds the sensitive columns of the contracts that the node is built from, by their names in lower case."""
        ancestors = self.dependencies.ancestors(node.key)
        return {
            column.physical_name.lower(): (other, column)
            for other in self.nodes
            if other.key in ancestors
            for column in other.table.columns
            if is_sensitive(column, self.project.settings)
        }

    def versions_of(self, name: str) -> list[BoundNode]:
        """Of the model or source table with that name, lowest first."""
        for names in (lambda node: [str(node.ref)], lambda node: [node.name, node.table.name, node.contract.id]):
            if found := next((node for node in self.nodes if name in names(node)), None):
                return self.versions_beside(found)
        hint = suggest(name, {str(node.ref) for node in self.nodes}) or "Put it under contract with `dbt-odcs adopt`."
        raise CannotProceed.because(NOWHERE, "unknown-model", f"No contract describes a model `{name}`", hint)

    def versions_beside(self, node: BoundNode) -> list[BoundNode]:
        return [other for other in self.nodes if (other.source, other.name) == (node.source, node.name)]

    def nodes_of(self, contract: Contract) -> list[BoundNode]:
        return [node for node in self.nodes if node.contract is contract]

    def read(self, path: str) -> bytes:
        return self._contents.get(path) or (self.project.root / path).read_bytes()

    def editor(self, contract: Contract) -> Editor:
        editor = Editor(self.read(contract.path), contract.path)
        data = editor.document(contract.at).node
        levels = data.get("slaProperties") or []
        is_current = "version" in data and isinstance(data.get("schema"), list) and isinstance(levels, list)
        if not is_current or "dataContractSpecification" in data:
            message, hint = "This contract is in an older format", f"Run `dbt-odcs migrate {contract.path}` first."
            raise CannotProceed.because(contract.at, "older-format", message, hint)
        return editor

    def write(self, path: str, content: bytes) -> None:
        self._contents[path] = content

    def write_model(self, file: ModelFile, content: bytes) -> None:
        self.write(file.path, content)
        self._model_files[file.stem] = replace(file, text=content.decode("utf-8-sig", "replace"))

    def copy_companion(self, contract: str, copy: str) -> None:
        for suffix in COMPANION_SUFFIXES:
            if (self.project.root / (old := companion_stem(contract) + suffix)).is_file():
                self.claim(new := companion_stem(copy) + suffix)
                self.write(new, self.read(old))
                companion = read_companion(self.read(old), new, Diagnostics())
                self.facts = self.facts.with_companions({companion_stem(copy): companion})

    def claim(self, path: str) -> None:
        """For a file that is about to be created."""
        taken = self.facts.model_files.get(PurePosixPath(path).stem) if path.endswith((".sql", ".py")) else None
        if taken or (self.project.root / path).exists():
            message, at = "This file has the name that the new version needs", Location(taken.path if taken else path)
            raise CannotProceed.because(at, "foreign-file", message, "Rename or delete it.")

    def changes(self) -> list[FileChange]:
        """The edits, then the generated files. Raises CannotProceed if generation would fail after the edits."""
        project, models = self.project, {file.path for file in self._model_files.values()}
        edited = {path: content for path, content in self._contents.items() if path not in models}
        self.diagnostics.extend(each for each in self._of_reading if each.at.path not in edited)
        contracts = contracts_after(project, self.contracts, edited, self.diagnostics)
        facts = replace(self.facts, model_files={**self.facts.model_files, **self._model_files})
        generation = generation_of(project, contracts, facts, self.dialects, self.diagnostics, edited=edited)
        return plan_edits(project.root, dict(sorted(self._contents.items()))) + generation.changes


def version_text(old: Version, major: int, minor: int) -> str:
    """Formats a version, with a leading `v` if the old one has it."""
    return f"{str(old)[0] if str(old)[0] in 'vV' else ''}{major}.{minor}.0"


def pin_refs(code: bytes, project: str, name: str, major: int, instead_of: int | None = None) -> bytes:
    """Pins each ref to that model that is unpinned, or pinned to `instead_of`."""
    names = rf"""\bref\(\s*(?:['"]{re.escape(project)}['"]\s*,\s*)?['"]{re.escape(name)}['"]"""
    pin = rf"""(?:\s*,\s*v(?:ersion)?\s*=\s*['"]?{instead_of}['"]?)?""" if instead_of is not None else ""
    return re.sub(rf"({names}){pin}(?=\s*\))".encode(), rf"\g<1>, v={major or '0'!r}".encode(), code)
