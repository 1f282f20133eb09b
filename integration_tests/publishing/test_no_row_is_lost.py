"""Random loads, bad rows, mends, replays, full refreshes and kills, against a plain model of quarantine."""

import random
from collections import Counter
from copy import copy
from dataclasses import dataclass, field

from harness.loads import add_model, incremental, load, rows_of, stages_of

STRATEGIES = {
    "appended": incremental("append"),
    "merged": incremental("merge", "id"),
    "by_id": incremental("delete+insert", "id"),
    "by_day": incremental("delete+insert", "day"),
}
STEPS = ["load", "load", "mend", "replay", "load", "kill", "load", "refresh", "mend", "kill", "replay", "load"]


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
        waiting = [
            row
            for row in self.held
            if not any(new[0] == row[0] or (not refresh and self.replaces(new, row)) for new in fresh)
        ]
        replayed = waiting if replay else []
        passing, held = self.sift(old, [(row, True) for row in fresh] + [(row, False) for row in replayed], [])
        if replay:
            # A mended row is replayed although a bad one with its key has just come.
            bad = [row for row, is_fresh in held if is_fresh]
            keys = {row[0] for row in bad} - {row[0] for row, _ in passing}
            mended = [(row, False) for row in self.held if row[0] in keys and row not in bad]
            passing, held = self.sift(old, passing + mended, held)
            held = [(row, is_fresh) for row, is_fresh in held if is_fresh or row[0] not in keys]
        self.published = self.kept(old, passing, held) + [row for row, _ in passing]
        self.held = [row for row, _ in held] + ([] if replay else waiting)

    def sift(self, old, passing, held):
        """Each row comes with whether it is fresh."""
        copies = Counter(row[0] for row in self.kept(old, passing, held) + [row for row, _ in passing])
        bad = [each for each in passing if each[0][1] is None or each[0][1] < 0 or copies[each[0][0]] > 1]
        return self.sift(old, [each for each in passing if each not in bad], held + bad) if bad else (passing, held)

    def is_in(self, project):
        found = rows_of(project, self.name), rows_of(project, f"{self.name}__quarantine")
        return found == (sorted(self.published, key=str), sorted(self.held, key=str))

    def kept(self, old, passing, held):
        """A row goes only for a new one with its key, or with a fresh load of its day that does not hold its key."""

        def stays(row):
            replacing = [is_fresh for new, is_fresh in passing if self.replaces(new, row)]
            is_held = any(is_fresh and new[0] == row[0] for new, is_fresh in held)
            has_successor = any(new[0] == row[0] for new, _ in passing)
            return not replacing or (not has_successor and (is_held or not any(replacing)))

        return list(filter(stays, old))


def random_load(chance):
    amounts = [None, -1, *range(1, 6)]
    return [(chance.randint(1, 14), chance.choice(amounts), chance.randint(1, 3)) for _ in range(chance.randint(2, 6))]


def test_every_row_is_published_or_held_once(project, adapter):
    project.configure(on_violation="quarantine", max_quarantined_percent=100)
    for name, config in STRATEGIES.items():
        add_model(project, name, config=config)
    project.generate("--strict")
    models, chance, seen = [Expected(name) for name in STRATEGIES], random.Random(adapter), Counter()
    replay = ["--vars", f"odcs_replay: {' '.join(STRATEGIES)}"]

    for step in STEPS:
        if step == "mend":
            for model in models:
                project.warehouse.sql(f"update main.{model.name}__quarantine set amount = 9 where amount < 0")
                model.held = [(id_, 9 if amount == -1 else amount, day) for id_, amount, day in model.held]
            continue
        load(project, fresh := random_load(chance))
        flags = {"load": [], "refresh": ["--full-refresh"]}.get(step, replay)
        env = {"DIE_AT_STEP": str(chance.randint(3, 30))} if step == "kill" else {}
        project.dbt("run", "--threads", "1", *flags, env=env, expect=-9 if env else 0)
        for index, before in enumerate(models):
            after = copy(before)
            after.build(fresh, replay=flags == replay, refresh=step == "refresh")
            if after.is_in(project):
                models[index] = after
                seen.update(held=len(after.held), released=len({*before.held} & {*after.published} - {*fresh}))
            else:
                found = rows_of(project, before.name), rows_of(project, f"{before.name}__quarantine")
                assert step == "kill" and before.is_in(project), (step, fresh, before, after, found)
                seen.update(undone=1)
        assert stages_of(project) == set()
    assert seen["held"] and seen["released"] and seen["undone"]
