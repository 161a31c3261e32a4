"""A published tokenizer as a `Codec`."""

from duolect.errors import InputError
from duolect.interop.published.checkpoint import DOWNLOAD_AGAIN
from duolect.interop.published.config import Config
from duolect.interop.published.tokenizers import Side, Tokenizer
from duolect.text.codec import Codec
from duolect.text.pieces import Pieces, PieceTable
from duolect.text.spelling import SPACE_MARK
from duolect.text.splitter import Splitter
from duolect.text.vocabulary import language_control, language_label

_SPECIALS = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>", "mask": "<mask>"}


def codec_of(
    tokenizer: Tokenizer, config: Config, sizes: tuple[int, int], *, has_one_table: bool
) -> Codec:
    """`sizes` are the rows of the two embedding tables, which may be more than the tokens."""
    is_joint = has_one_table and tokenizer.source.ids == tokenizer.target.ids
    source = _table(tokenizer, tokenizer.source, sizes[0], is_joint)
    target = _table(tokenizer, tokenizer.target, sizes[1], is_joint)
    end = target.end_id if config.eos_token_id is None else config.eos_token_id
    start = config.decoder_start_token_id
    if start is None:
        start = target.pad_id if config.is_marian else end
    if not (0 <= start < sizes[1] and 0 <= end < sizes[1]):
        raise InputError(
            f"config.json starts with id {start} and ends with id {end}, but the model has only "
            f"{sizes[1]} tokens. {DOWNLOAD_AGAIN}"
        )
    written = Pieces.of(target, start_id=start, end_id=end)
    is_same = is_joint and source.splitter == target.splitter and source.end_id == end
    return Codec(written if is_same else Pieces.of(source), written, tagged=bool(source.controls))


def _table(tokenizer: Tokenizer, side: Side, size: int, is_joint: bool) -> PieceTable:
    specials = {role: _special(tokenizer, role) for role in _SPECIALS}
    tags = tokenizer.tags(side)
    silent = {*specials.values(), *(name for name, special in tokenizer.added.items() if special)}
    texts = {n: name for name, n in side.ids.items() if name not in silent}
    for token in tags.values():
        texts.pop(token, None)
    if lacking := [specials[role] for role in ("eos", "unk") if specials[role] not in side.ids]:
        raise InputError(f"The model's vocabulary lacks {lacking[0]}. {DOWNLOAD_AGAIN}")
    end, unknown = side.ids[specials["eos"]], side.ids[specials["unk"]]
    if (last := max(end, unknown, *texts, *tags.values())) >= size:
        raise InputError(
            f"The tokenizer has ids up to {last}, but the weights have only {size} tokens. "
            "Take the tokenizer's files and the weights from the same model."
        )
    splitter = _with_added_words(side, texts, tokenizer.added)
    control = language_control if tokenizer.family == "Marian" else language_label
    pad = side.ids.get(specials["pad"], size)
    return PieceTable(
        pieces=[texts.get(token, "") for token in range(size)],
        controls={control(language): token for language, token in tags.items()},
        pad_id=pad if pad < size else end,
        unknown_id=unknown,
        start_id=end,
        end_id=end,
        is_joint=is_joint,
        splitter=splitter,
    )


def _special(tokenizer: Tokenizer, role: str) -> str:
    given = tokenizer.options.get(f"{role}_token") or _SPECIALS[role]
    return given.get("content", "") if isinstance(given, dict) else str(given)


def _with_added_words(side: Side, texts: dict[int, str], added: dict[str, bool]) -> bytes:
    """Words that were added to the tokenizer become pieces, in `texts` too, that start a word."""
    if not (words := [name for name in added if side.ids.get(name) in texts]):
        return side.splitter
    splitter = Splitter(side.splitter)
    known = set(splitter.pieces)
    spelt = {side.ids[w]: SPACE_MARK + w.replace(" ", SPACE_MARK) for w in words if w not in known}
    spelt |= {side.ids[word]: word for word in words if len(word) == 1 and word not in known}
    texts |= spelt
    splitter.add_whole(piece for piece in spelt.values() if piece not in known)
    return splitter.to_bytes()
