"""Which of sacreBLEU's tokenizers suits a text, and whether the text was tokenised before."""

import re
from collections.abc import Sequence

from sacrebleu import BLEU

from duolect.errors import InputError
from duolect.text.languages import language_code
from duolect.text.tokenised import has_spaced_stops

# sacreBLEU's others download a model.
TOKENIZERS = ("13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none")

# Chinese and Japanese as at WMT, and Korean as in sacreBLEU.
_BY_LANGUAGE = {"zh": "zh", "ja": "char", "ko": "ko-mecab", "th": "char"}
_HAN = "[\u3400-\u9fff]"
# Each script with the share of all letters that it needs. Japanese has Han too, so it is first.
_SCRIPTS = (
    ("ja", "[\u3040-\u30ff]", 0.1),
    ("ko", "[\uac00-\ud7a3]", 0.2),
    ("zh", _HAN, 0.2),
    ("th", "[\u0e00-\u109f\u1780-\u17ff]", 0.2),  # also Lao, Tibetan, Burmese and Khmer
)
_STAND_INS = {"ja-mecab": "char", "ko-mecab": "13a"}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 500, 200


def usual_tokenizer(language: str | None, references: Sequence[str]) -> str:
    """The one that published scores use. For most languages, the script of the text decides."""
    named = _BY_LANGUAGE.get(language_code(language) if language else "")
    return named or _BY_LANGUAGE.get(language_by_script(references), "13a")


def language_by_script(texts: Sequence[str]) -> str:
    """The chief language of an Asian script that needs its own tokenizer or font, or nothing."""
    sample = "".join(line[:_SAMPLE_CHARACTERS] for line in _sample(texts))
    letters = sum(map(str.isalpha, sample))
    for language, script, share in _SCRIPTS:
        if len(re.findall(script, sample)) > share * letters:
            return language
    return ""


def installed(tokenizer: str) -> str:
    """`tokenizer`, or its stand-in if the extra that it needs is missing."""
    if tokenizer in _STAND_INS:
        try:
            BLEU(tokenize=tokenizer)
        except RuntimeError:
            return _STAND_INS[tokenizer]
    return tokenizer


def how_to_install(tokenizer: str) -> str:
    return f'The tokenizer {tokenizer} needs pip install "duolect[{tokenizer[:2]}]".'


def require_tokenizer(tokenizer: str) -> None:
    if tokenizer not in TOKENIZERS:
        raise InputError(
            f"There is no tokenizer {tokenizer!r}. Choose from: {', '.join(TOKENIZERS)}."
        )
    if installed(tokenizer) != tokenizer:
        raise InputError(how_to_install(tokenizer))


def looks_tokenised(texts: Sequence[str]) -> bool:
    """Whether full stops mostly stand apart, subwords are marked, or Chinese is cut into words."""
    sample = [line.strip() for line in _sample(texts)]
    pieces = sum("@@ " in line or "▁" in line for line in sample)
    gaps = re.findall(f"(?<={_HAN})( ?)(?={_HAN})", "\n".join(sample))
    is_segmented = gaps.count(" ") > max(0.2 * len(gaps), 3)
    return has_spaced_stops(sample) or pieces > 0.2 * len(sample) or is_segmented


def _sample(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // _SAMPLE_LINES + 1]
