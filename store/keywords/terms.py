"""What the keyword index is asked: tokens and phrases, with their weights."""

from collections import defaultdict
from dataclasses import dataclass, field

from .analyser import tokens


@dataclass(slots=True)
class Terms:
    """Weights are scaled so that a passage of ordinary length which has each word once scores about 1."""

    presence: float = 0.0  # BM25+: what a token earns by being there at all, as a share of its weight
    tokens: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))  # by field
    phrases: dict[tuple[str, ...], float] = field(default_factory=lambda: defaultdict(float))  # of stems
    # The phrases that bring in passages. The others only add to the score of those found.
    sought: list[tuple[str, ...]] = field(default_factory=list[tuple[str, ...]])
    # What a passage earns by holding a token, or a token that fits an expression, however long it is.
    constants: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    patterns: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    shares: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # of the query, by stem

    def seek(self, phrase: str, weight: float) -> None:
        if len(stems := tuple(token.stem for token in tokens(phrase))) > 1:
            self.phrases[stems] = weight
            self.sought.append(stems)

    def add(self, other: "Terms", weight: float) -> "Terms":
        for name in ("tokens", "phrases", "constants", "patterns", "shares"):
            for key, own in getattr(other, name).items():
                getattr(self, name)[key] += own * weight
        self.sought += other.sought
        return self
