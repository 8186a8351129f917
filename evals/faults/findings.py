"""What a trial measured, and what it found wrong."""

from dataclasses import dataclass, field


@dataclass
class Findings:
    """A trial passes if `faults` is empty."""

    values: dict[str, float] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def at_most(self, metric: str, value: float, bound: float) -> None:
        """Record a figure that must stay within a bound."""
        self.values[metric] = value
        self.expect(value <= bound, f"{metric} is {value:g}, and may be at most {bound:g}.")

    def expect(self, holds: object, fault: str) -> None:
        """Record a fault unless something holds."""
        if not holds:
            self.faults.append(fault)
