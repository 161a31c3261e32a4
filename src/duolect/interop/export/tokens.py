"""A vocabulary as other programs expect it: a name for each id, and a SentencePiece model."""

from duolect.text.codec import Codec
from duolect.text.spelling import SpeltVocabulary
from duolect.text.subwords import Subwords
from duolect.text.vocabulary import Vocabulary

# Protocol buffers merge what is appended. This is `normalizer_spec { add_dummy_prefix: true }`.
_ADD_FIRST_SPACE = b"\x1a\x02\x18\x01"


def token_names(vocabulary: Vocabulary) -> list[str]:
    """All differ. Where the start is also the end or the padding, it takes their name."""
    if isinstance(vocabulary, SpeltVocabulary):
        names = dict(enumerate(vocabulary.pieces))
    else:
        names = dict(enumerate(vocabulary.spell(range(len(vocabulary)))))
    marks = {token: name for name, token in vocabulary.controls.items()} | {
        vocabulary.start_id: "<s>",
        vocabulary.pad_id: "<pad>",
        vocabulary.unknown_id: "<unk>",
        vocabulary.end_id: "</s>",
    }
    taken = {"", *marks.values()}
    for token, name in names.items():
        names[token] = marks.get(token) or (f"<unused {token}>" if name in taken else name)
        taken.add(name)
    return list(names.values())


def splitter_files(codec: Codec) -> dict[str, bytes]:
    """`Subwords` puts a space before each text by itself. Here SentencePiece must do that."""
    return {
        f"{side}.spm": own.splitter + _ADD_FIRST_SPACE * isinstance(own, Subwords)
        for side, own in (("source", codec.source), ("target", codec.target))
        if isinstance(own, SpeltVocabulary)
    }
