"""Settings of the trainer."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from duolect.settings import Settings, listed

BUDGETS = ("minutes", "steps", "epochs")
VECTOR_FILES = ("training.source_vectors", "training.target_vectors")


class TrainingSettings(Settings):
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=1)
    epochs: float | None = Field(None, gt=0)
    seed: int = Field(1, ge=0, lt=2**32)

    batch_tokens: int = Field(1024, ge=16, le=1 << 20)  # on the target side, padding included
    batch_sentences: int = Field(0, ge=0, le=1 << 16)  # recurrent only; replaces batch_tokens
    accumulation: int = Field(1, ge=1, le=1024)  # batches in each step, of all processes
    precision: Literal["float32", "bfloat16"] = "float32"

    label_smoothing: float = Field(0.1, ge=0, lt=1)
    source_noise: float = Field(0.0, ge=0, le=0.3)  # the share of source tokens that is hidden
    softmax_samples: int = Field(0, ge=0)  # 0 is the full softmax
    scheduled_sampling: float = Field(0.0, ge=0, le=1)  # own predictions fed back, at the end

    seed_embeddings: bool = True
    source_vectors: Path | None = None  # a file of pretrained word vectors
    target_vectors: Path | None = None
    freeze_vectors: bool = False

    # For a model that starts from another.
    freeze: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()  # parts that stay as they are
    adapter_rank: int = Field(0, ge=0, le=1024)  # if given, adapters learn in the matrices' place

    optimiser: Literal["muon", "adam", "sgd", "adagrad", "adadelta"] = "muon"
    muon_rate: float = Field(0.02, gt=0)
    adam_rate: float = Field(0.005, gt=0)
    sgd_rate: float = Field(0.7, gt=0)  # also AdaGrad's; Adadelta has none
    weight_decay: float = Field(0.0, ge=0, le=1)
    clip_norm: float = Field(1.0, ge=0)  # 0 is no clipping

    schedule: Literal["linear", "halving"] = "linear"  # how the rate falls in the cool-down
    # Shares of the budget.
    warm_up: float = Field(0.03, ge=0, lt=1)
    cool_down: float = Field(0.67, ge=0, le=1)
    averaging: float = Field(0.05, ge=0, le=1)  # the span of the running average; 0 is none

    keep_best: bool = True  # by validation; or else the last weights
    validations: int = Field(10, ge=1, le=1000)

    @model_validator(mode="after")
    def _at_most_one_budget(self) -> Self:
        if len(given := [name for name in BUDGETS if getattr(self, name)]) > 1:
            raise ValueError(f"give one budget, not {' and '.join(given)}")
        return self
