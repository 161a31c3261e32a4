"""What a caller may ask of a translation."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, InstanceOf, model_validator

from duolect.decoding.request import Sampling
from duolect.models.settings import MAX_BEAM
from duolect.settings import Settings
from duolect.translation.glossary import Glossary
from duolect.translation.memory import TranslationMemory
from duolect.translation.route import Route


class TranslationOptions(Settings):
    target: str | None = None  # the language to write; needed if the model has several
    source: str | None = None  # the language to read; needed if several lead to the target
    beam: int | None = Field(None, ge=1, le=MAX_BEAM)
    nbest: int = Field(1, ge=1, le=MAX_BEAM)
    length_penalty: float | None = Field(None, ge=0, le=5)
    prefix: str = Field("", max_length=1000)  # what each translation must start with
    batch: int | None = Field(None, ge=1)  # the most sentences in a batch
    guard: bool | None = None  # against loops; False also leaves numbers and names unchecked
    glossary: InstanceOf[Glossary] | Path | dict[str, str | None] | None = None
    tm: InstanceOf[TranslationMemory] | Path | dict[str, str | None] | None = None
    words: bool = False  # whether each word gets a confidence, at the cost of one more pass
    raw: bool = False  # the bare network: each line goes in as it is, and nothing is guarded

    # Any of the first three turns the search into sampling.
    temperature: float | None = Field(None, ge=0.01, le=100)
    top_k: int | None = Field(None, ge=1)
    top_p: float | None = Field(None, gt=0, le=1)
    seed: int = Field(1, ge=0)

    @model_validator(mode="after")
    def _can_be_combined(self) -> Self:
        if self.sampling and (self.beam or 1) > 1:
            raise ValueError("sampling takes no beam; ask for several samples with nbest")
        if self.raw and (self.glossary or self.tm):
            raise ValueError("raw is the bare network, which takes no glossary or memory")
        return self

    @property
    def sampling(self) -> Sampling | None:
        given = self.model_dump(include={"temperature", "top_k", "top_p"}, exclude_none=True)
        return Sampling(**given, seed=self.seed) if given else None

    def applied_to(self, route: Route) -> Route:
        changes = self.model_dump(include={"length_penalty", "guard"}, exclude_none=True)
        changes["beam"] = 1 if self.sampling else max(self.beam or route.search.beam, self.nbest)
        search = route.search.model_copy(
            update=changes | ({"guard": False, "shortlist": False} if self.raw else {})
        )
        return replace(route, search=search, sampling=self.sampling, batch=self.batch)
