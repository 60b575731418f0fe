"""Numbers and lists as they are written for a reader."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

DASH = "\N{EN DASH}"
SIMULATED = "Simulated ratings: no person gave them."


@dataclass(frozen=True)
class Unit:
    """How the values of one scale are shown."""

    decimals: int
    factor: float = 1

    def number(self, value: float) -> str:
        """The value, or a dash if there is none."""
        if math.isnan(value):
            return DASH
        return f"{value * self.factor:z.{self.decimals}f}".replace("-", "\N{MINUS SIGN}")

    def interval(self, low: float, high: float) -> str:
        """The interval in brackets, or a dash if it could not be estimated."""
        return DASH if math.isnan(low) else f"[{self.number(low)}, {self.number(high)}]"

    def estimate(self, value: float, low: float, high: float) -> str:
        """The value, followed by its interval if it has one."""
        shown = self.number(value)
        return shown if math.isnan(low) else f"{shown} {self.interval(low, high)}"


PERCENT = Unit(1, 100)
TWO_PLACES = Unit(2)


def p_value(p: float) -> str:
    """A p value for a table cell."""
    return "< 0.001" if p < 0.001 else Unit(3).number(p)


def p_clause(p: float) -> str:
    """A p value for a sentence."""
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def counted(count: int, noun: str) -> str:
    """`1 listener`, `2 listeners`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: Iterable[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def slug(name: str) -> str:
    """A name made safe for a file, an HTML id and a LaTeX label."""
    return re.sub(r"[^a-z0-9]+", "-", name.casefold()).strip("-")[:60] or "test"
