"""From a saved network to a running engine, by way of the cache."""

from collections.abc import Callable
from functools import partial

import ctranslate2
import safetensors.numpy

from duolect.allocator import keep_freed_memory
from duolect.decoding.request import Query
from duolect.models.settings import ROTARY_BASE, TransformerSettings
from duolect.text.codec import Codec
from duolect.translation.ctranslate import WIDE, Place, cache
from duolect.translation.ctranslate.conversion import (
    SINUSOID_POSITIONS,
    model_file,
    numerals,
    token_files,
)
from duolect.translation.ctranslate.engine import CTranslate2Engine
from duolect.translation.ctranslate.workers import Workers
from duolect.translation.shortlist import Shortlist
from duolect.translation.weights import StoredWeights, Weights, read_weights

_LEAST_CACHED_BYTES = 4 << 20  # smaller weights are converted in a few milliseconds


def open_engine(
    settings: TransformerSettings,
    codec: Codec,
    weights: Weights,
    precision: str,
    shortlist: Shortlist | None,
    place: Place,
) -> CTranslate2Engine:
    start = partial(_translator, settings, codec, weights, precision, shortlist, place)
    workers = Workers(start, max(len(codec.source), len(codec.target)))
    keep_freed_memory()  # only now, so that what the conversion held goes back
    if place.device != "cpu":  # it looks for the CUDA libraries only when it first needs them
        workers.search([Query([codec.source.end_id] * 2)], 1)[0].result()
    engine = CTranslate2Engine(workers, codec, shortlist, is_wide=settings.width >= WIDE)
    if settings.positions != "rotary":
        engine.longest_output = SINUSOID_POSITIONS
    return engine


def _translator(
    settings: TransformerSettings,
    codec: Codec,
    weights: Weights,
    precision: str,
    shortlist: Shortlist | None,
    place: Place,
) -> ctranslate2.Translator:
    """It knows each token by the numeral of its id."""
    names = numerals(len(codec.source)), numerals(len(codec.target))
    files = token_files(*names, codec.target)
    if shortlist:
        files["vmap.txt"] = _vocabulary_map(shortlist, codec)
    load: Callable[..., ctranslate2.Translator] = partial(
        ctranslate2.Translator, compute_type=precision, **place._asdict()
    )
    entry = None
    if isinstance(weights, StoredWeights) and weights.file.size >= _LEAST_CACHED_BYTES:
        entry = cache.entry_for(weights.fingerprint(), settings, ROTARY_BASE, precision, files)
    if entry and cache.is_stored(entry):
        try:
            return load(str(entry))
        except (RuntimeError, ValueError, MemoryError):  # damaged, or evicted just now
            cache.discard(entry)
    files["model.bin"] = model_file(
        settings, safetensors.numpy.load(read_weights(weights)), precision
    )
    if entry:
        cache.store(entry, files)
    return load("model", files=files)


def _vocabulary_map(shortlist: Shortlist, codec: Codec) -> bytes:
    """Each row is a source token, or none for every source, and the target tokens it allows."""
    rows = [f"{tag}\t{' '.join(map(str, ids))}\n" for tag, ids in shortlist.by_tag.items()]
    if codec.is_shared:  # a network copies names, though it never had to write their pieces
        settled = {*shortlist.by_tag, *map(str, shortlist.by_tag.get("", ()))}
        copied = (name for name in numerals(len(codec.source)) if name not in settled)
        rows += (f"{name}\t{name}\n" for name in copied)
    return "".join(rows).encode()
