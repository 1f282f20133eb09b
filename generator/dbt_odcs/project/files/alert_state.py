"""The file in which `notify` keeps what it has sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dbt_odcs.alerts.state import Recipient, dump_state, load_state
from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.project.files.writer import alone, write_file

STATE_FILE = "dbt_odcs_alerts.json"


def read_state(file: Path) -> dict[str, Recipient]:
    try:
        return load_state(content) if file.exists() and (content := file.read_bytes().strip()) else {}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "it is not what `notify` writes"
        hint = "Name another file with --state, or delete it; what is still open is then sent again."
        raise CannotProceed.because(NOWHERE, "unreadable-state", f"{file} cannot be read: {cause}", hint) from None


def write_state(file: Path, recipients: dict[str, Recipient]) -> None:
    write_file(file, dump_state(recipients))


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Makes concurrent runs take turns, or both would send the same messages.

    The state file is replaced on each write, so the lock cannot be on it.
    """
    lock = file.with_name(f"{file.name}.lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    lock.touch()
    with alone(lock):
        yield
