"""Settings that a model folder stores: the shape of a network and how it is searched."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from duolect.settings import Settings

MAX_BEAM = 100
# Sentences are short, so the slowest rotation needs no period of thousands of tokens.
ROTARY_BASE = 100.0


class TransformerSettings(Settings):
    architecture: Literal["transformer"] = "transformer"
    width: int = Field(256, ge=8, le=4096)
    feed_forward: int = Field(1024, ge=8, le=32_768)
    heads: int = Field(4, ge=1, le=64)
    encoder_layers: int = Field(4, ge=1, le=64)
    decoder_layers: int = Field(4, ge=1, le=64)
    dropout: float = Field(0.1, ge=0, lt=1)
    pointer: bool = False  # whether it can also repeat a token of its source
    # Published models differ in the rest.
    norm: Literal["pre", "post"] = "pre"  # with "post", no norm closes a stack
    activation: Literal["relu", "gelu", "swish"] = "relu"
    positions: Literal["rotary", "marian", "fairseq"] = "rotary"  # the last two add sinusoids
    biases: bool = False  # in every linear layer
    scale_embeddings: bool = True  # by the square root of the width
    tied_output: bool = True  # whether the target's embeddings are the output matrix
    decoder_heads: int | None = Field(None, ge=1, le=64)  # if not the encoder's
    decoder_feed_forward: int | None = Field(None, ge=8, le=32_768)  # likewise

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        for heads in (self.heads, self.of_decoder.heads):
            if self.positions == "rotary" and self.width % (2 * heads):  # they turn pairs of values
                raise ValueError(f"width {self.width} must be a multiple of twice {heads} heads")
            if self.width % heads or self.width % 2:
                raise ValueError(f"width {self.width} must be even and a multiple of {heads} heads")
        return self

    @property
    def alignment_layer(self) -> int:
        """The decoder layer whose attention is shown. The last but one aligns words best."""
        return max(0, self.decoder_layers - 2)

    @property
    def of_decoder(self) -> Self:
        """These settings, with the decoder's `heads` and `feed_forward`."""
        own = {"heads": self.decoder_heads, "feed_forward": self.decoder_feed_forward}
        return self.model_copy(update={name: value for name, value in own.items() if value})

    @property
    def matrix_weights(self) -> tuple[int, int]:
        """In the encoder and in the decoder. They set the cost of a token."""
        attention = 4 * self.width**2
        return (
            self.encoder_layers * (attention + 2 * self.width * self.feed_forward),
            self.decoder_layers * (2 * attention + 2 * self.width * self.of_decoder.feed_forward),
        )

    def __str__(self) -> str:
        layers = f"{self.encoder_layers}+{self.decoder_layers} layers"
        pointer = ", with a pointer" * self.pointer
        return f"Transformer of {layers}, width {self.width}, dropout {self.dropout:g}{pointer}"


class RecurrentSettings(Settings):
    architecture: Literal["recurrent"] = "recurrent"
    cell: Literal["lstm", "gru"] = "lstm"
    width: int = Field(256, ge=8, le=4096)
    encoder_layers: int = Field(2, ge=1, le=16)
    decoder_layers: int = Field(2, ge=1, le=16)
    bidirectional: bool = False
    reverse_source: bool = False  # a bidirectional encoder reads both ways anyway
    attention: Literal["none", "additive", "luong"] = "none"
    input_feeding: bool = False
    dropout: float = Field(0.1, ge=0, lt=1)
    init_range: float = Field(0.0, ge=0)  # if given, every weight starts uniform within it
    scale_embeddings: bool = True  # by the square root of the width

    @model_validator(mode="after")
    def _feeding_is_luongs(self) -> Self:
        if self.input_feeding and self.attention != "luong":
            raise ValueError("input_feeding needs model.attention=luong")
        return self

    @property
    def memory_width(self) -> int:
        return self.width * (1 + self.bidirectional)

    @property
    def matrix_weights(self) -> tuple[int, int]:
        """In the encoder and in the decoder, roughly. They set the cost of a token."""
        layer = (8 if self.cell == "lstm" else 6) * self.width**2
        attention = 0 if self.attention == "none" else 2 * layer
        encoder = self.encoder_layers * layer * (1 + self.bidirectional)
        return encoder, self.decoder_layers * layer + attention

    def __str__(self) -> str:
        layers = f"{self.encoder_layers}+{self.decoder_layers} layers"
        attention = "no" if self.attention == "none" else self.attention
        return (
            f"{self.cell.upper()} of {layers}, width {self.width}, {attention} attention, "
            f"dropout {self.dropout:g}"
        )


ARCHITECTURES: dict[str, type[Settings]] = {
    "transformer": TransformerSettings,
    "recurrent": RecurrentSettings,
}
NetworkSettings = Annotated[
    TransformerSettings | RecurrentSettings, Field(discriminator="architecture")
]


class SearchSettings(Settings):
    beam: int = Field(5, ge=1, le=MAX_BEAM)
    length_penalty: float = Field(1.0, ge=0, le=5)  # score = log-probability / length ** this
    max_length_ratio: float = Field(2.0, gt=0, le=100)  # output tokens for each source token
    longest_source: int = Field(256, ge=4, le=2048)  # tokens; a longer line goes in parts
    translate_symbols: bool = False  # lines without letters, which otherwise stay as they are
    guard: bool = True  # against output that loops
    copies: bool = False  # whether training taught it to copy the <keep:N> marks
    shortlist: bool = True  # score only the tokens that it learnt to write, where that is faster
    no_repeat: int = Field(0, ge=0, le=20)  # if given, no run of this many tokens comes twice

    def length_limit(self, source_length: int) -> int:
        """The most tokens in a translation, its end included."""
        return int(self.max_length_ratio * source_length) + 10
