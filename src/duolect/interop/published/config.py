"""A checkpoint's `config.json` as settings of the one Transformer."""

from typing import Any

from pydantic import ConfigDict, field_validator

from duolect.errors import InputError
from duolect.interop.published.checkpoint import Checkpoint
from duolect.models.settings import MAX_BEAM, SearchSettings, TransformerSettings
from duolect.settings import Settings, checked

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "swish": "swish", "silu": "swish"}
# What Transformers assumes where the file is silent.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "marian": {"activation_function": "gelu", "scale_embedding": False},
    "m2m_100": {"activation_function": "relu", "scale_embedding": True},
}
_LONGEST_SOURCE = 200  # tokens: these models learnt from sentences
_LENGTH_RATIO = 3.0  # a multilingual vocabulary cuts some languages far finer than others


class Config(Settings):
    model_config = ConfigDict(extra="ignore", protected_namespaces=())

    model_type: str
    activation_function: str
    scale_embedding: bool
    d_model: int = 1024
    encoder_layers: int = 12
    decoder_layers: int = 12
    encoder_attention_heads: int = 16
    decoder_attention_heads: int = 16
    encoder_ffn_dim: int = 4096
    decoder_ffn_dim: int = 4096
    dropout: float = 0.1
    share_encoder_decoder_embeddings: bool = True
    tie_word_embeddings: bool = True
    tokenizer_class: str = ""
    # These may be in generation_config.json.
    decoder_start_token_id: int | None = None
    eos_token_id: int | None = None
    num_beams: int = 1
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0

    @field_validator("eos_token_id", mode="before")
    @classmethod
    def _first_of_several(cls, given: Any) -> Any:
        return given[0] if isinstance(given, list) and given else given

    @property
    def is_marian(self) -> bool:
        return self.model_type == "marian"

    def network(self, *, tied_output: bool) -> TransformerSettings:
        heads, feed_forward = self.decoder_attention_heads, self.decoder_ffn_dim
        values = {
            "width": self.d_model,
            "feed_forward": self.encoder_ffn_dim,
            "heads": self.encoder_attention_heads,
            "encoder_layers": self.encoder_layers,
            "decoder_layers": self.decoder_layers,
            "dropout": self.dropout,
            "norm": "post" if self.is_marian else "pre",
            "activation": _ACTIVATIONS[self.activation_function],
            "positions": "marian" if self.is_marian else "fairseq",
            "biases": True,
            "scale_embeddings": self.scale_embedding,
            "tied_output": tied_output,
            "decoder_heads": None if heads == self.encoder_attention_heads else heads,
            "decoder_feed_forward": None if feed_forward == self.encoder_ffn_dim else feed_forward,
        }
        return checked(TransformerSettings, values, "config.json: ")

    def search(self) -> SearchSettings:
        values = {
            "length_penalty": self.length_penalty,
            "no_repeat": self.no_repeat_ngram_size,
            "longest_source": _LONGEST_SOURCE,
            "max_length_ratio": _LENGTH_RATIO,
        }
        if self.num_beams > 1:  # one is what Transformers assumes, and rarely the makers' choice
            values["beam"] = min(self.num_beams, MAX_BEAM)
        return checked(SearchSettings, values, "generation_config.json: ")


def read_config(checkpoint: Checkpoint) -> Config:
    given = checkpoint.json("config.json")
    if (kind := str(given.get("model_type", "unnamed"))) not in _DEFAULTS:
        raise InputError(
            f"{checkpoint} has the architecture {kind!r}, which cannot be imported. "
            "Choose a Marian (OPUS-MT), M2M100 or NLLB-200 model."
        )
    parts = _DEFAULTS[kind], given, checkpoint.json("generation_config.json", optional=True)
    values = {name: value for part in parts for name, value in part.items() if value is not None}
    config = checked(Config, values, f"{checkpoint}, config.json: ")
    if config.activation_function not in _ACTIVATIONS:
        raise InputError(
            f"{checkpoint} uses the activation {config.activation_function!r}. Only models with "
            f"one of {', '.join(_ACTIVATIONS)} can be imported."
        )
    return config
