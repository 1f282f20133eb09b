"""Works out the new contracts and hand-written files for the chosen nodes."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from dbt_odcs.adopt.built import BuiltProject, label_of
from dbt_odcs.adopt.clauses import ClauseWriter
from dbt_odcs.adopt.companion import NEW_FILE, needs_companion, write_companion
from dbt_odcs.adopt.entries import CANNOT_ADOPT, Written
from dbt_odcs.adopt.fields import write_field
from dbt_odcs.adopt.folder_config import keep_folder_config
from dbt_odcs.adopt.objects import empty_contract, write_object
from dbt_odcs.adopt.properties import part_at, write_properties
from dbt_odcs.adopt.removal import Key, PropertiesFile
from dbt_odcs.adopt.selection import choose
from dbt_odcs.adopt.subjects import Candidate, described_at, subjects_of
from dbt_odcs.adopt.synced import marks_of
from dbt_odcs.adopt.targets import Targets
from dbt_odcs.dbt.binding.objects import bind, nodes_of
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.dbt.user_project.properties_files import read_companion
from dbt_odcs.diagnostics import CannotProceed, Diagnostic, Diagnostics, Location, Severity
from dbt_odcs.model import Contract
from dbt_odcs.model.names import COMPANION_SUFFIXES, companion_stem
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.odcs.editing.parts import KEY_ORDER

_SUFFIX = ".odcs.yaml"
_Verified = TypeVar("_Verified")


@dataclass(frozen=True, slots=True)
class Adoption:
    subjects: list[Candidate]
    contracts: dict[str, bytes]  # the content of each contract, or file beside one, that was looked at or made, by path
    properties_files: dict[str, bytes | None]  # None for a file that has nothing left
    facts: ProjectFacts  # as they are afterwards


@dataclass
class Adopter:
    contracts: Sequence[Contract]
    facts: ProjectFacts
    built: BuiltProject
    project: Mapping[str, Any]  # dbt_project.yml, unrendered
    folder: str  # for new contracts
    read: Callable[[str], bytes | None]  # a file of the project; None if there is none
    diagnostics: Diagnostics
    internal: bool = False  # whether new contracts are
    _subjects: dict[Key, list[Candidate]] = field(default_factory=dict)
    _properties_files: dict[str, PropertiesFile] = field(default_factory=dict)

    def __post_init__(self) -> None:
        nodes = nodes_of(self.contracts, self.facts, Diagnostics())
        own = (node for node in nodes if node.table.options.project in (None, self.facts.name))
        self._bound = [node for versions in bind(own, self.facts, Diagnostics()) for node in versions]

    def choose(self, names: Sequence[str]) -> dict[Key, bool]:
        """Each node to adopt, and whether it may be skipped. No names means all."""
        chosen = choose(names, self.built, self.facts, self.diagnostics)
        self.diagnostics.stop_on_errors()
        return chosen | dict.fromkeys(self._also_described([*chosen]), False)

    def adopt(self, chosen: Mapping[Key, bool], verify: Callable[[Adoption, Diagnostics], _Verified]) -> _Verified:
        """`verify` gets each attempt, and raises CannotProceed for what it finds wrong."""
        keys, skipped = [*chosen], dict[Key, Diagnostic]()
        while True:
            found, late = {key: Diagnostics() for key in keys}, Diagnostics()
            try:
                verified = verify(self._attempt(found), late)
                break
            except CannotProceed as failure:
                errors = [each for each in failure.diagnostics if each.severity is Severity.ERROR]
                faults = {key: each for key in keys if chosen.get(key) and (each := self._fault(key, found, errors))}
                if not faults:
                    self.diagnostics.extend(_skip_warnings(skipped))
                    raise CannotProceed(dict.fromkeys([*self.diagnostics, *failure.diagnostics])) from None
            # Other contracts may refer to a skipped node's contract, so all of them are written again.
            keys, skipped = [key for key in keys if key not in faults], skipped | faults
        if not keys and (causes := [each for each in skipped.values() if each.rule != CANNOT_ADOPT]):
            raise CannotProceed(dict.fromkeys(causes))
        self.diagnostics.extend([*_skip_warnings(skipped), *(each for key in keys for each in found[key]), *late])
        return verified

    def _attempt(self, found: dict[Key, Diagnostics]) -> Adoption:
        files = self._write_contracts(found)
        Diagnostics(each for own in found.values() for each in own).stop_on_errors()
        subjects = [subject for key in found for subject in self._subjects[key]]
        contents = {path: file.rewritten() for path, file in files.items()}
        return Adoption(subjects, contents, self._remove_entries(found), self._facts_after({*found}, contents))

    def _fault(self, key: Key, found: dict[Key, Diagnostics], errors: Sequence[Diagnostic]) -> Diagnostic | None:
        """Finds the error for which a node is skipped.

        That is its own error or, if no node has one, a later error in its entry, its SQL or its new contract.
        """
        own = next((each for each in found[key] if each.severity is Severity.ERROR), None)
        if own or any(errors[0] in each for each in found.values()):
            return own
        subjects = self._subjects.get(key, ())
        places = {subject.at for subject in subjects}
        new = [each.path for each in subjects if not each.bound]
        paths = {*new, *(companion_stem(path) + COMPANION_SUFFIXES[0] for path in new)}
        paths |= {each.node.path for each in subjects if each.node.kind == "model"}
        return next((each for each in errors if each.at in places or each.at.path in paths), None)

    def _also_described(self, chosen: Sequence[Key]) -> list[Key]:
        """Finds other contracted nodes that still have a hand-written entry, which would stop generation."""
        contracted = dict.fromkeys((node.source, node.name) for node in self._bound if node.file or node.source)
        keys = [key for key in contracted if key not in chosen and key in self.built.versions]
        places = {key: at for key in keys if (at := described_at(key, self.facts))}
        for key, at in places.items():
            self.diagnostics.note(at, "also-adopted", f"`{label_of(key)}` has a contract too, so it is adopted as well")
        return list(places)

    def _write_contracts(self, found: dict[Key, Diagnostics]) -> dict[str, Editor]:
        self._subjects = {}
        taken: set[str] = set()
        for key, diagnostics in found.items():
            try:
                self._subjects[key] = subjects_of(key, self.built, self.facts, self._bound, self._find, self.internal)
                for subject in self._subjects[key]:
                    subject.path = subject.bound.contract.path if subject.bound else self._new_path(subject, taken)
            except CannotProceed as failure:
                diagnostics.extend(failure.diagnostics)
        files: dict[str, Editor] = {}
        targets = Targets(self.built, self._bound, self._subjects)
        for key, subjects in self._subjects.items():
            try:
                for subject in () if found[key].has(Severity.ERROR) else subjects:
                    self._write(subject, files, targets, found[key])
            except CannotProceed as failure:
                found[key].extend(failure.diagnostics)
        targets.add_ids(files)
        return files

    def _find(self, key: Key, at: Location) -> Written:
        if at.path not in self._properties_files:
            try:
                self._properties_files[at.path] = PropertiesFile(at.path, (self.read(at.path) or b"").decode())
            except UnicodeDecodeError:
                raise CannotProceed.because(at, "file-encoding", "The file is not UTF-8", "Save it as that.") from None
        return self._properties_files[at.path].find(key, at)

    def _new_path(self, subject: Candidate, taken: set[str]) -> str:
        if contract_id := marks_of(subject.entry.config).get("contract_id"):
            message = f"`{subject.label}` was synced from the contract `{contract_id}`, which dbt-odcs does not see"
            hint = f"Move that file under {self.folder}/, or add its folder to the setting `contract_paths`."
            raise CannotProceed.because(subject.at, "missing-contract", message, hint)
        version = f"_v{subject.major}" if subject.node.version else ""
        stem = "/".join(re.sub(r"[^\w-]", "_", name) for name in subject.key if name) + version
        path = posixpath.normpath(posixpath.join(self.folder, stem + _SUFFIX))
        if path.lower() in taken or self.read(path) is not None:
            message = f"This file is in the way of the new contract of `{subject.label}`, and does not describe it"
            raise CannotProceed.because(Location(path), "foreign-file", message, "Rename it.")
        taken.add(path.lower())
        return path

    def _write(self, subject: Candidate, files: dict[str, Editor], targets: Targets, diagnostics: Diagnostics) -> None:
        bound, path = subject.bound, subject.path
        if bound:
            files[path] = files.get(path) or Editor(self.read(path) or b"", path)
            document = files[path].document(bound.table.at, KEY_ORDER)
            table = part_at(document, "schema", bound.table.at)
        else:
            ids = (node.contract.id for node in self._bound if (node.source, node.name) == subject.key)
            files[path] = Editor(empty_contract(subject, next(ids, None), self.folder), path)
            document = files[path].document(order=KEY_ORDER)
            table = document.parts("schema")[0]
        keep_folder_config(subject, self.facts.described_sources.get(subject.key[0] or "", {}), self.project)
        write_object(subject, document, table, self.built, self.facts)
        properties = write_properties(subject, table, self.built.dialect, diagnostics)
        if not diagnostics.has(Severity.ERROR):
            for each in subject.entry.fields:
                write_field(subject, each, table, properties)
            takes_enum = not re.match(r"v?3\.[01]\b", str(document.node.get("apiVersion")))
            ClauseWriter(subject, document, table, properties, self.built, targets, takes_enum, diagnostics).write()
        if needs_companion(subject):
            paths = [companion_stem(path) + suffix for suffix in COMPANION_SUFFIXES]
            path = next(filter(self.read, paths), paths[0])
            files[path] = files.get(path) or Editor(self.read(path) or NEW_FILE, path)
            write_companion(subject, files[path].document())

    def _remove_entries(self, keys: Iterable[Key]) -> dict[str, bytes | None]:
        by_path: dict[str, set[Key]] = {}
        for key in keys:
            if at := described_at(key, self.facts):
                by_path.setdefault(at.path, set()).add(key)
        texts = {path: self._properties_files[path].without(removed) for path, removed in by_path.items()}
        return {path: None if text is None else text.encode() for path, text in texts.items()}

    def _facts_after(self, keys: set[Key], contents: Mapping[str, bytes]) -> ProjectFacts:
        others = {name: at for name, at in self.facts.described_others.items() if (None, name) not in keys}
        models = {name: at for name, at in self.facts.described_models.items() if (None, name) not in keys}
        tables = {key: at for key, at in self.facts.described_tables.items() if key not in keys}
        facts = replace(self.facts, described_models=models, described_others=others, described_tables=tables)
        paths = (path for path in contents if path.endswith(COMPANION_SUFFIXES))
        return facts.with_companions(
            {companion_stem(path): read_companion(contents[path], path, Diagnostics()) for path in paths}
        )


def _skip_warnings(skipped: Mapping[Key, Diagnostic]) -> list[Diagnostic]:
    return [
        Diagnostic(each.at, Severity.WARNING, "not-adopted", f"Skipped `{label_of(key)}`: {each.message}", each.hint)
        for key, each in skipped.items()
    ]
