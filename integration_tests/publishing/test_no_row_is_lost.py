"""Random loads, edits, replays, refreshes, changes of setting, overlapping builds and kills, against a plain model of
the quarantine."""

import random
from collections import Counter
from copy import copy
from dataclasses import dataclass, field, replace

import pytest

from harness.loads import add_model, incremental, load, rows_of, stages_of
from harness.overlap import paused_build
from harness.project import V2Project

STRATEGIES = {
    "appended": incremental("append"),
    "merged": incremental("merge", "id"),
    "by_id": incremental("delete+insert", "id"),
    "by_day": incremental("delete+insert", "day"),
}
STEPS = [
    "load",
    "edit",
    "again",
    "replay",
    "kill",
    "refresh",
    "edit",
    "off",
    "replay",
    "overlap",
    "edit",
    "kill",
    "replay",
]
WAITS = {"table": {"quality": [{"type": "sql", "query": "select count(*) from {object}, main.barrier", "mustBe": 0}]}}


@dataclass(frozen=True)
class Held:
    row: tuple
    as_held: tuple
    published_then: tuple | None

    @property
    def is_edited(self):
        return self.row != self.as_held


@dataclass
class Expected:
    name: str
    published: list = field(default_factory=list)
    held: list = field(default_factory=list)

    def replaces(self, new, old):
        part = {"appended": None, "by_day": 2}.get(self.name, 0)
        return part is not None and new[part] == old[part]

    def build(self, fresh, replay=False, refresh=False):
        old = [] if refresh else self.published
        copies = {row[0]: row for row in self.published}

        def is_replaced(each):
            return not refresh and any(self.replaces(new, each.row) for new in fresh)

        def is_overtaken(each):
            return not refresh and copies.get(each.row[0], each.row) not in (each.published_then, each.row)

        waiting = [each for each in self.held if replay and not is_overtaken(each)]
        edited_keys = {each.row[0] for each in self.held if each.is_edited}
        waiting = [each for each in waiting if each.is_edited or each.row[0] not in edited_keys]
        keys = {row[0] for row in fresh}
        first = [each.row for each in waiting if each.row[0] not in keys and (each.is_edited or not is_replaced(each))]
        passing, held = self.sift(old, [(row, True) for row in fresh] + [(row, False) for row in first], [])
        bad = [row for row, is_fresh in held if is_fresh]
        open_keys = {row[0] for row in bad} - {row[0] for row, _ in passing}
        fixed = [each.row for each in waiting if each.is_edited and each.row[0] in open_keys and each.row not in bad]
        passing, held = self.sift(old, passing + [(row, False) for row in fixed], held)
        bad = [row for row, is_fresh in held if is_fresh]
        good_keys, bad_keys = {row[0] for row, is_fresh in passing if is_fresh}, {row[0] for row in bad}

        def leaves(each):
            if (each.row, False) in passing:
                return True
            gives_way = not each.is_edited and (each.row[0] in bad_keys or is_replaced(each))
            return each.row not in bad and each.as_held not in bad and (each.row[0] in good_keys or gives_way)

        # A rebuilt table keeps the published copy of a held row, unless that is the very row at fault.
        lasting = [copies[key] for key in bad_keys - good_keys if refresh and key in copies]
        then = {row[0]: row for row in (lasting if refresh else old) + [row for row, _ in passing if replay]}
        known = {each.row for each in self.held}
        known |= {each.as_held for each in self.held if (each.row, False) not in passing}
        self.published = self.kept(old, passing, held) + [row for row, _ in passing] + lasting
        self.held = [each for each in self.held if not leaves(each)]
        self.held += [Held(row, row, then.get(row[0])) for row in bad if row not in known]

    def build_ungated(self, fresh):
        self.published = [row for row in self.published if not any(self.replaces(new, row) for new in fresh)] + fresh

    def sift(self, old, passing, held):
        """Each row comes with whether it is fresh."""
        copies = Counter(row[0] for row in self.kept(old, passing, held) + [row for row, _ in passing])
        bad = [each for each in passing if each[0][1] is None or each[0][1] < 0 or copies[each[0][0]] > 1]
        return self.sift(old, [each for each in passing if each not in bad], held + bad) if bad else (passing, held)

    def kept(self, old, passing, held):
        """A row goes only for a new one with its key, or with a fresh load of its day that does not hold its key."""

        def stays(row):
            replacing = [is_fresh for new, is_fresh in passing if self.replaces(new, row)]
            is_held = any(is_fresh and new[0] == row[0] for new, is_fresh in held)
            has_successor = any(new[0] == row[0] for new, _ in passing)
            return not replacing or (not has_successor and (is_held or not any(replacing)))

        return list(filter(stays, old))

    @property
    def tables(self):
        return sorted(self.published, key=str), sorted((each.row for each in self.held), key=str)


def tables_in(project, name):
    return rows_of(project, name), rows_of(project, f"{name}__quarantine")


def random_load(chance, ids=range(1, 15), days=(1, 2, 3)):
    amounts = [None, -1, -1, *range(1, 6)]
    return [(chance.choice(ids), chance.choice(amounts), chance.choice(days)) for _ in range(chance.randint(2, 6))]


def load_ungated(project, models, chance):
    """The generator then writes no gate. Each key that is held gets a newer row, where the strategy can replace one."""
    project.configure(on_violation="fail")
    project.generate()
    for model in (each for each in models if each.name in ("merged", "by_id")):
        load(
            project,
            fresh := [(key, 70, chance.randint(1, 3)) for key in sorted({each.row[0] for each in model.held})[:2]],
        )
        project.dbt("run", "-s", model.name)
        model.build_ungated(fresh)
    project.configure(on_violation="quarantine", max_quarantined_percent=100)
    project.generate()


def load_twice_at_once(project, model, chance):
    """One build waits in its audit while another runs, and a person edits a held row."""
    first = [(20, -1, 4), *random_load(chance, range(21, 25), [4])]
    second = [(30, -1, 5), *random_load(chance, range(31, 35), [5])]
    load(project, first)
    with paused_build(project, "run", "-s", model.name) as other:
        add_model(other, model.name, config=STRATEGIES[model.name], source="other")
        other.generate()
        load(other, second, "other")
        other.dbt("run")
        model.build(second)
        edit(project, model)
    model.build(first)


def edit(project, model):
    project.warehouse.sql(f"update main.{model.name}__quarantine set amount = 9 where amount < 0")
    model.held = [
        replace(each, row=(each.row[0], 9, each.row[2])) if each.row[1] == -1 else each for each in model.held
    ]


def test_every_row_is_published_or_held_once(new_project, adapter):
    seen = Counter()
    for seed in range(3 if adapter == "postgres" else 1):
        project = new_project(adapter, settings={"on_violation": "quarantine", "max_quarantined_percent": 100})
        run_steps(project, random.Random(f"{adapter} {seed}"), seen)
    assert seen["held"] and seen["released"] and (seen["undone"] or adapter == "dbt-v2")


def run_steps(project, chance, seen):
    on_postgres = project.warehouse.name == "postgres"
    project.warehouse.sql("create table main.barrier (one integer)")
    for name, config in STRATEGIES.items():
        add_model(project, name, config=config, keys=WAITS if on_postgres else {})
    project.generate("--strict")
    models, fresh = [Expected(name) for name in STRATEGIES], []
    replay = ["--vars", f"odcs_replay: {' '.join(STRATEGIES)}"]

    for step in ["load", *STEPS]:
        if step == "edit":
            for model in models:
                edit(project, model)
        elif step == "off":
            load_ungated(project, models, chance)
        elif step == "overlap" and on_postgres:
            load_twice_at_once(project, chance.choice(models), chance)
        # With no transaction, a kill can leave a build half done. test_readers.py has what holds then.
        elif step != "overlap" and not (step == "kill" and isinstance(project, V2Project)):
            load(project, fresh := fresh if step == "again" else random_load(chance))
            flags = {"load": [], "again": [], "refresh": ["--full-refresh"]}.get(step, replay)
            env = {"DIE_AT_STEP": str(chance.randint(3, 25))} if step == "kill" else {}
            project.dbt("run", "--threads", "1", *flags, env=env, expect=-9 if env else 0)
            for index, before in enumerate(models):
                after = copy(before)
                after.build(fresh, replay=flags == replay, refresh=step == "refresh")
                if step == "kill" and tables_in(project, before.name) != after.tables:
                    seen.update(undone=1)
                    continue
                released = {each.row for each in before.held} & {*after.published} - {*fresh}
                seen.update(held=len(after.held), released=len(released))
                models[index] = after
        for model in models:
            assert tables_in(project, model.name) == model.tables, (step, fresh, model)
        assert stages_of(project) == set()


@pytest.mark.parametrize("seed", range(2))
def test_no_microbatch_is_forgotten(new_project, seed):
    """Whatever periods are built and blocked, each day that a run has passed is published or stops the later ones."""
    project = new_project(("duckdb", "postgres")[seed], settings={"on_violation": "block"})
    config = incremental("microbatch", "id" if seed else None, event_time="seen", begin="2024-01-01", batch_size="day")
    add_model(project, "events", config=config)
    columns = project.read("contracts/events.yaml").replace(
        "name: day\n    physicalType: integer", "name: seen\n    physicalType: timestamptz"
    )
    project.write("contracts/events.yaml", columns)
    day = "{{ model.batch.id[-2:] if model.batch else 0 }}"
    seen = "timestamptz '2024-01-01 09:00+00' + (day - 1) * interval '1 day' as seen"
    select = f"select id, amount, {seen} from main.raw where day = {day}"
    project.write("models/events.sql", f"{{{{ config({config}) }}}} {select}")
    project.generate()
    chance, published, blocked = random.Random(seed), {}, set()

    for first, last, bad in [(1, 2, []), (3, 4, [4]), (5, 6, []), (2, 3, [2]), *random_runs(chance)]:
        amounts = {day: -1 if day in bad else chance.randrange(99) for day in range(1, 8)}
        load(project, [(day, amount, day) for day, amount in amounts.items()])
        run = project.dbt(
            "run", "--event-time-start", f"2024-01-0{first}", "--event-time-end", f"2024-01-0{last + 1}", expect=None
        )
        for day in range(first, last + 1):
            if min(blocked, default=day) < day:
                break
            blocked = blocked | {day} if day in bad else blocked - {day}
            published |= {} if day in bad else {day: amounts[day]}
        assert rows_of(project, "events", "id, amount") == sorted(published.items()), run.output
        assert bool(run.code) == bool(blocked), run.output
        if blocked:
            assert rows_of(project, "events__rejected", "id") == [(day,) for day in sorted(blocked)]
            assert "dbt build --select events.v1 --event-time-start 2024-01-0" in run.output
    assert not blocked


def random_runs(chance):
    for _ in range(3):
        first = chance.randint(1, 5)
        yield first, first + chance.randint(0, 2), chance.sample(range(1, 8), 1)
    yield 1, 7, []
