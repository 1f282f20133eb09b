"""A length of time."""

from dataclasses import dataclass
from decimal import Decimal

_SECONDS_IN_A_MEAN_MONTH = 2_629_746


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time. Months are kept separate from seconds, as they follow the calendar."""

    seconds: Decimal = Decimal(0)
    months: int = 0

    @property
    def approximate_seconds(self) -> Decimal:
        return self.seconds + self.months * _SECONDS_IN_A_MEAN_MONTH

    def __str__(self) -> str:
        parts = []
        if self.months:
            parts.append(f"{self.months}mo" if self.months % 12 else f"{self.months // 12}y")
        if self.seconds or not parts:
            units = (("d", 86_400), ("h", 3_600), ("min", 60))
            unit, size = next((pair for pair in units if self.seconds and not self.seconds % pair[1]), ("s", 1))
            parts.append(f"{(self.seconds / size).normalize():f}{unit}")
        return " ".join(parts)
