"""What every vocabulary offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

PLACEHOLDERS = 16
SYNTHETIC, TURN, FACT = "<synthetic>", "<turn>", "<fact>"


def language_control(language: str) -> str:
    """The control token that asks for output in `language`."""
    return f"<to:{language}>"


def language_label(language: str) -> str:
    """The control token that says that the text after it is in `language`."""
    return f"<in:{language}>"


def tag_language(control: str) -> str:
    """The language that a control token of either kind names, or "" for any other."""
    return control[4:-1] if control.startswith(("<to:", "<in:")) else ""


def control_names(languages: Iterable[str]) -> list[str]:
    """The control tokens that a new vocabulary reserves. No text ever encodes to one."""
    placeholders = [f"<keep:{number}>" for number in range(PLACEHOLDERS)]
    return [SYNTHETIC, TURN, FACT, *placeholders, *map(language_control, languages)]


class Vocabulary(ABC):
    """Text to ids and back. It owns the special ids, which differ in published models."""

    kind: str  # its name in a model's manifest
    is_closed = False  # whether some text encodes to the unknown id
    pad_id = 0
    unknown_id = 1
    start_id = 2  # the decoder's first input
    end_id = 3

    def encode(self, text: str, language: str = "") -> list[int]:
        return self.encode_all([text], language)[0]

    def decode(self, ids: Sequence[int], language: str = "") -> str:
        return self.join(self.spell(ids), language)

    def control_id(self, name: str) -> int:
        """Raises KeyError if there is none: a published model has only its language tags."""
        return self.controls[name]

    @cached_property
    def labels_languages(self) -> bool:
        """Whether each text starts with the label of its own language."""
        return any(name.startswith("<in:") for name in self.controls)

    def shares_ids_with(self, other: "Vocabulary") -> bool:
        return self is other

    @abstractmethod
    def encode_all(self, texts: Sequence[str], language: str = "") -> list[list[int]]:
        """The ids of each text, with no start or end id."""

    @abstractmethod
    def tokens(self, text: str, language: str = "") -> list[str]:
        """The part of `text` that each of its ids stands for."""

    @abstractmethod
    def spell(self, ids: Sequence[int]) -> list[str]:
        """A token for each id."""

    @abstractmethod
    def join(self, tokens: Sequence[str], language: str = "") -> str: ...

    @abstractmethod
    def starts_word(self, token: str) -> bool: ...

    @abstractmethod
    def word_ids(self) -> dict[str, int]:
        """The whole words that have an id of their own."""

    @property
    @abstractmethod
    def controls(self) -> Mapping[str, int]:
        """The ids of the control tokens, by name."""

    @property
    @abstractmethod
    def silent_ids(self) -> list[int]:
        """The ids that a search must never choose, since they stand for no text."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The saved form, which the constructor takes."""

    @abstractmethod
    def __len__(self) -> int: ...
