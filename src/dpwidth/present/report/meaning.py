"""What an ε allows somebody to learn, in figures that are never rounded in its favour."""

import math
from dataclasses import dataclass

# How sure of something about one person an onlooker was before the release, in percent.
_BELIEFS = (1, 10, 50)
# From these up, the report says that the protection is weak, and that it is next to none.
_WEAK, _NOMINAL = 3, 10


@dataclass(frozen=True)
class Meaning:
    epsilon: float
    adjacency: str

    @property
    def replaced(self) -> "Meaning":
        """What holds for putting one person in another's place, which is to remove and to add."""
        return self if self.adjacency == "replace" else Meaning(2 * self.epsilon, "replace")

    @property
    def factor(self) -> str:
        """e^ε, the most by which one person changes the chance of any result."""
        if self.epsilon > 25:
            return f"10 to the power of {math.ceil(self.epsilon / math.log(10)):,}"
        digits = max(0, 1 - math.floor(math.log10(math.expm1(self.epsilon) or 1)))
        return f"{math.ceil(math.exp(self.epsilon) * 10**digits) / 10**digits:,.{digits}f}"

    @property
    def beliefs(self) -> list[tuple[str, str]]:
        """Pairs of a belief before and the most that it can be after, by Bayes' rule."""
        pairs = []
        for before in _BELIEFS:
            after = 100 * before / (before + (100 - before) * math.exp(-self.epsilon))
            pairs.append((f"{before}%", f"{math.ceil(round(10 * after, 9)) / 10:g}%"))
        return pairs

    @property
    def strength(self) -> str:
        """Judged by what can be learnt of a place or value."""
        epsilon = self.replaced.epsilon
        return "none" if epsilon >= _NOMINAL else "weak" if epsilon > _WEAK else "usual"
