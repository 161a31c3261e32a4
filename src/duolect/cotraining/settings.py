"""Settings of joint EM."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from duolect.settings import Settings

MAX_ROUNDS = 100

# The baselines are settings of the one method.
METHODS: dict[str, dict[str, Any]] = {
    "joint": {},
    "back-translation": {"rounds": 1, "first_share": 0.3, "glosses": False, "generation": "greedy"},
    "real": {"rounds": 0, "glosses": False},
    "unsupervised": {"denoising": 0.3, "real_share": 0.05},
}


class EmSettings(Settings):
    method: Literal["joint", "back-translation", "real", "unsupervised"] = "joint"
    rounds: int | None = Field(None, ge=0, le=MAX_ROUNDS)  # after round 0; None is by the budget
    shared: bool = True  # one network for both directions, or else one for each

    generation: Literal["greedy", "beam", "sampling"] = "sampling"
    candidates: int = Field(1, ge=1, le=16)  # hidden sources for each sentence
    weighting: Literal["uniform", "probability", "normalised", "posterior"] = "uniform"

    first_share: float = Field(0.15, gt=0, lt=1)  # of the budget, for round 0
    real_share: float = Field(0.25, gt=0, lt=1)  # of the examples in a later round, at least
    glosses: bool = True  # whether round 0 learns from word-by-word translations too
    denoising: float = Field(0.0, ge=0, le=1)  # the share of sentences also rebuilt from noise

    @model_validator(mode="after")
    def _candidates_fit(self) -> Self:
        if self.candidates > 1 and self.generation == "greedy":
            raise ValueError("greedy search gives one candidate; set em.generation=beam")
        if self.weighting == "posterior" and self.candidates == 1:
            raise ValueError("a posterior needs several candidates; set em.candidates=4")
        return self
