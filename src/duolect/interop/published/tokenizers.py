"""The three families' tokenizer files, each read into the same form."""

import base64
import re
from typing import Any, NamedTuple

from sentencepiece import SentencePieceProcessor

from duolect.errors import InputError
from duolect.interop.published.checkpoint import DOWNLOAD_AGAIN, Checkpoint
from duolect.interop.published.config import Config
from duolect.text.languages import standard_names
from duolect.text.spelling import SPACE_MARK
from duolect.text.splitter import Splitter

_SPLITTER = "sentencepiece.bpe.model"
# No file lists these. Their ids follow the last piece's, in this order.
_M2M100_LANGUAGES = {
    "m2m100": "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga "
    "gd gl gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml "
    "mn mr ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn "
    "tr uk ur uz vi wo xh yi yo zh zu",
    "wmt21": "en ha is ja cs ru zh de",
}
_TAGS = {"Marian": r">>([\w-]+)<<", "M2M100": r"__([a-z][\w-]+)__", "NLLB": r"(\w{2,3}_[A-Z]\w{3})"}


class Side(NamedTuple):
    ids: dict[str, int]  # of pieces, special tokens and language tags alike
    splitter: bytes


class Tokenizer(NamedTuple):
    family: str
    source: Side
    target: Side
    options: dict[str, Any]  # tokenizer_config.json
    added: dict[str, bool]  # tokens that were added to it later, and whether each is special

    def tags(self, side: Side) -> dict[str, int]:
        """The ids of the language tags, by the standard name of each language."""
        matches = filter(None, map(re.compile(_TAGS[self.family]).fullmatch, side.ids))
        ids = {match[1]: side.ids[match[0]] for match in matches}
        return dict(zip(standard_names(list(ids)), ids.values(), strict=True))


def read_tokenizer(checkpoint: Checkpoint, config: Config) -> Tokenizer:
    options = checkpoint.json("tokenizer_config.json", optional=True)
    named = str(options.get("tokenizer_class") or config.tokenizer_class)
    if config.is_marian:
        read = _marian
    elif named.startswith("Nllb") or not (named or checkpoint.find("vocab.json")):
        read = _nllb
    elif named in ("", "M2M100Tokenizer"):
        read = _m2m100
    else:
        raise InputError(
            f"{checkpoint} uses {named}, which marks languages in a way of its own. Only models "
            "with the tokenizer of M2M100 or NLLB can be imported."
        )
    try:
        return read(checkpoint, options)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"The tokenizer files of {checkpoint} are not as Transformers writes them "
            f"({error!r}). {DOWNLOAD_AGAIN}"
        ) from None


def _marian(checkpoint: Checkpoint, options: dict[str, Any]) -> Tokenizer:
    added_ids, added = _added_tokens(checkpoint, options)
    source = target = added_ids | _ids(checkpoint, "vocab.json")
    if options.get("separate_vocabs"):
        target = _ids(checkpoint, "target_vocab.json")
    splitters = _splitter(checkpoint, "source.spm"), _splitter(checkpoint, "target.spm")
    return Tokenizer(
        "Marian", Side(source, splitters[0]), Side(target, splitters[1]), options, added
    )


def _m2m100(checkpoint: Checkpoint, options: dict[str, Any]) -> Tokenizer:
    (added_ids, added), ids = _added_tokens(checkpoint, options), _ids(checkpoint, "vocab.json")
    languages = _M2M100_LANGUAGES[options.get("language_codes", "m2m100")].split()
    tags = {f"__{language}__": token for token, language in enumerate(languages, len(ids))}
    side = Side(added_ids | ids | tags, _splitter(checkpoint, _SPLITTER))
    return Tokenizer("M2M100", side, side, options, added)


def _nllb(checkpoint: Checkpoint, options: dict[str, Any]) -> Tokenizer:
    if options.get("legacy_behaviour"):
        raise InputError(
            f"{checkpoint} sets legacy_behaviour, which puts language tags where NLLB was not "
            "trained to find them. If it was not fine-tuned that way, set it to false in "
            "tokenizer_config.json."
        )
    if checkpoint.find("tokenizer.json"):
        side, added = _from_tokenizer_file(checkpoint.json("tokenizer.json"))
        return Tokenizer("NLLB", side, side, options, added)
    added_ids, added = _added_tokens(checkpoint, options)
    if not added_ids:  # then only that file can tell the ids of the language tags
        checkpoint.require("tokenizer.json")
    splitter = _splitter(checkpoint, _SPLITTER)
    names = ["<s>", "<pad>", "</s>", "<unk>", *Splitter(splitter).pieces[3:]]
    side = Side({name: token for token, name in enumerate(names)} | added_ids, splitter)
    return Tokenizer("NLLB", side, side, options, added)


def _from_tokenizer_file(content: dict[str, Any]) -> tuple[Side, dict[str, bool]]:
    """Transformers 5 saves no SentencePiece model, so one is made that merges in the same order."""
    ids = {name: int(token) for name, token in content["model"]["vocab"].items()}
    merges = (m.split(" ") if isinstance(m, str) else m for m in content["model"]["merges"])
    pieces = dict.fromkeys([*map("".join, merges), *(name for name in ids if len(name) == 1)])
    # Its words are cut apart before any merge.
    within_words = (piece for piece in pieces if SPACE_MARK not in piece[1:])
    normaliser = content.get("normalizer") or {}
    maps = (
        step.get("precompiled_charsmap") for step in normaliser.get("normalizers", [normaliser])
    )
    splitter = Splitter.from_merges(within_words, base64.b64decode(next(filter(None, maps), "")))
    ids |= {each["content"]: int(each["id"]) for each in content["added_tokens"]}
    added = {each["content"]: each["special"] for each in content["added_tokens"]}
    return Side(ids, splitter.to_bytes()), added


def _added_tokens(
    checkpoint: Checkpoint, options: dict[str, Any]
) -> tuple[dict[str, int], dict[str, bool]]:
    if entries := options.get("added_tokens_decoder"):
        ids = {entry["content"]: int(token) for token, entry in entries.items()}
        return ids, {entry["content"]: entry["special"] for entry in entries.values()}
    ids = _ids(checkpoint, "added_tokens.json") if checkpoint.find("added_tokens.json") else {}
    return ids, {name: name.startswith("<") for name in ids}


def _ids(checkpoint: Checkpoint, name: str) -> dict[str, int]:
    return {piece: int(token) for piece, token in checkpoint.json(name).items()}


def _splitter(checkpoint: Checkpoint, name: str) -> bytes:
    path = checkpoint.require(name)
    try:
        SentencePieceProcessor().LoadFromSerializedProto(saved := path.read_bytes())
    except (RuntimeError, ValueError):
        raise InputError(f"{path} is no SentencePiece model. {DOWNLOAD_AGAIN}") from None
    return saved
