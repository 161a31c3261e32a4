"""What `model.json` holds. Reading it imports no PyTorch."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, field_serializer, field_validator

from duolect.models.direction import Block, Direction, compacted, expanded
from duolect.models.settings import NetworkSettings, SearchSettings
from duolect.settings import Settings
from duolect.text.normalisation import Normalisation

FORMAT_VERSION = 1


class StoredFile(Settings):
    name: str = Field(pattern=r"^\w[\w.-]*$")  # never a path out of the folder
    size: int
    sha256: str


class StoredVocabulary(Settings):
    kind: str
    file: StoredFile


class StoredNetwork(Settings):
    settings: NetworkSettings
    directions: tuple[Direction, ...]
    search: SearchSettings
    parameters: int
    weights: StoredFile
    source_vocabulary: StoredVocabulary
    target_vocabulary: StoredVocabulary
    normalisation: Normalisation = Field(default_factory=lambda: Normalisation(normalise=False))
    tagged: bool = False  # whether its sources carry a language tag even if it has one target
    shortlist: StoredFile | None = None  # the tokens that it learnt to write

    @field_serializer("directions", when_used="json")
    def _compacted(self, directions: Sequence[Direction]) -> Sequence[Any]:
        return compacted(directions)

    @field_validator("directions", mode="before")
    @classmethod
    def _expanded(cls, entries: Sequence[Any]) -> list[Direction]:
        """An entry is two languages, or two lists of them."""
        return expanded(entry if isinstance(entry[0], str) else Block(*entry) for entry in entries)


class InputFile(Settings):
    """A file that a run read: its name without the folders, and a digest of its content."""

    role: str
    name: str
    sha256: str


class RunIdentity(Settings):
    """What makes two training commands the same run."""

    request: dict[str, Any]  # the settings that the user gave, by their dotted names
    inputs: tuple[InputFile, ...]


class Validation(Settings):
    loss: float  # nats for each target token, with no smoothing
    bleu: float | None = None
    by_corpus: "dict[str, Validation] | None" = None  # if the pairs come from several

    def measures(self) -> dict[str, float]:
        """Every figure by its name, as in "bleu" and "bleu: news.tmx"."""
        own = {"loss": self.loss} | ({} if self.bleu is None else {"bleu": self.bleu})
        for corpus, part in (self.by_corpus or {}).items():
            own |= {f"{name}: {corpus}": value for name, value in part.measures().items()}
        return own

    def __str__(self) -> str:
        parts = "; ".join(f"{name}: {part}" for name, part in (self.by_corpus or {}).items())
        bleu = "" if self.bleu is None else f", BLEU {self.bleu:.1f}"
        return f"loss {self.loss:.2f}{bleu}" + (parts and f" ({parts})")


class Round(Settings):
    """Where joint EM stood after a round. Figures are by direction, as in "de-en"."""

    round: int
    bleu: dict[str, float]
    perplexity: dict[str, float]  # of its translations, under the model that was kept
    synthetic_pairs: int
    dropped: dict[str, int]


class TrainingRecord(Settings):
    """How a model was made. It holds counts and digests, and none of the text."""

    identity: RunIdentity
    settings: dict[str, Any]  # every setting in force, by section
    differences: tuple[str, ...] = ()  # from the paper whose recipe was followed
    device: str
    pairs: int
    dropped: dict[str, int]
    valid_pairs: int
    steps: int
    best_step: int
    epochs: float
    seconds: float
    target_tokens_per_second: float
    valid: Validation
    before: Validation | None = None  # of the model that the run started from
    kept_start: bool = False  # whether training made that model worse, and so was discarded
    rounds: tuple[Round, ...] = ()


class StoredChat(Settings):
    """What makes a network a chatbot."""

    context: int  # earlier turns that the network reads
    longest_reply: int  # tokens
    specificity: float  # the weight against replies that would follow any prompt
    talks: bool = True  # False if it learnt only answers, which it must not give without a fact
    reasoners: dict[str, StoredFile] = Field(default_factory=dict)  # safetensors, by their kind


class Origin(Settings):
    """The published model that the weights come from. Its licence goes wherever they do."""

    name: str  # on the hub, or that of a folder without its path
    family: str
    revision: str | None = None
    licence: str | None = None
    changes: tuple[str, ...] = ()  # such as "trimmed"

    def changed(self, how: str) -> Self:
        return self.model_copy(update={"changes": (*self.changes, how)})


class Manifest(Settings):
    format_version: int = FORMAT_VERSION
    networks: dict[str, StoredNetwork] = Field(min_length=1)
    training: TrainingRecord | None = None
    chat: StoredChat | None = None
    origin: Origin | None = None

    @property
    def directions(self) -> list[Direction]:
        return [direction for network in self.networks.values() for direction in network.directions]

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(language for pair in self.directions for language in pair))

    @property
    def parameters(self) -> int:
        return sum(network.parameters for network in self.networks.values())

    @property
    def files(self) -> set[StoredFile]:
        reasoners = self.chat.reasoners.values() if self.chat else ()
        shortlists = (each.shortlist for each in self.networks.values() if each.shortlist)
        return {*reasoners, *shortlists} | {
            file
            for each in self.networks.values()
            for file in (each.weights, each.source_vocabulary.file, each.target_vocabulary.file)
        }
