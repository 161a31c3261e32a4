"""Settings of the corpus."""

from typing import Any, Literal

from pydantic import Field, field_validator

from duolect.settings import Settings, listed

# Why cleaning drops a pair, in the order in which the rules are asked.
Rule = Literal[
    "misaligned",
    "overlap",
    "duplicate",
    "damaged",
    "copied",
    "wrong script",
    "wrong language",
    "ratio",
    "unrelated",
    "scrambled",
]


class CorpusSettings(Settings):
    max_tokens: int = Field(256, ge=4, le=2048)  # a pair with a longer side is dropped
    valid_pairs: int = Field(1_100, ge=1)  # validation uses at most this many
    clean: bool = True  # False turns off every rule but "overlap"
    keep: tuple[Rule, ...] = ()  # the rules to turn off
    teach_copying: bool = True  # of marks that stand for placeholders and terms
    # A language pair is seen in proportion to its size to the power of one over this.
    language_temperature: float = Field(2.0, ge=1, le=100)
    replay_share: float = Field(0.75, gt=0, lt=1)  # of the examples, if there is text to replay

    @field_validator("keep", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return [" ".join(rule.replace("-", " ").split()) for rule in listed(value)]

    def applies(self, rule: Rule) -> bool:
        return rule not in self.keep and (self.clean or rule == "overlap")
