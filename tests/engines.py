"""Small random Transformers of every kind that an engine or an export must run."""

import functools

import torch
from support import randomised

from duolect.corpus.generated import generate_pairs
from duolect.models.direction import Direction
from duolect.models.folder import ModelFolder
from duolect.models.manifest import Manifest, StoredNetwork
from duolect.models.networks import build_network, weights_of
from duolect.models.settings import SearchSettings, TransformerSettings
from duolect.text.codec import Codec
from duolect.text.pieces import Pieces, PieceTable
from duolect.text.settings import VocabularySettings

DIRECTION = Direction("de", "en")
PAIRS = generate_pairs(200)
_SHAPE = {"width": 16, "feed_forward": 24, "heads": 2, "encoder_layers": 1, "decoder_layers": 2}
KINDS = {
    "own": {},
    "words": {"encoder_layers": 2, "decoder_layers": 3},
    "marian": {"norm": "post", "positions": "marian", "activation": "swish", "biases": True},
    "m2m": {
        "positions": "fairseq",
        "activation": "gelu",
        "biases": True,
        "scale_embeddings": False,
        "tied_output": False,
        "decoder_heads": 4,
        "decoder_feed_forward": 32,
    },
}


@functools.cache
def codec_of(kind):
    texts = {"de": [pair.source for pair in PAIRS], "en": [pair.target for pair in PAIRS]}
    if kind in ("own", "words"):
        settings = VocabularySettings(kind="words" if kind == "words" else "subwords")
        return Codec.learn({**texts, "en": [*texts["en"], "1 0 1 0"]}, [DIRECTION], settings)
    own = codec_of("own").target
    last, labels = len(own) - 1, {"<in:de>": 5, "<in:en>": 6} if kind == "m2m" else {}
    marks = (1, 3, 2, 2) if kind == "m2m" else (last, 1, last, 0)
    table = PieceTable(
        pieces=[*own.pieces[:-1], ""],
        controls=labels,
        is_joint=True,
        splitter=own.splitter,
        **dict(zip(("pad_id", "unknown_id", "start_id", "end_id"), marks, strict=True)),
    )
    return Codec(Pieces.of(table), Pieces.of(table))


@functools.cache
def saved_network(kind, seed=0, ending=2.5):
    """Settings and weights. As after training, silent ids are unlikely, and the end is not."""
    codec, settings = codec_of(kind), TransformerSettings(dropout=0, **_SHAPE | KINDS[kind])
    network = randomised(build_network(settings, codec), seed)
    with torch.no_grad():
        network.output_bias[codec.target.silent_ids] = -20
        network.output_bias[codec.target.end_id] = ending
    return settings, weights_of(network)


def write_model(path, kind, seed=0, names=("main",)):
    codec, folder, networks = codec_of(kind), ModelFolder(path), {}
    settings, weights = saved_network(kind, seed)
    for name, direction in zip(names, (DIRECTION, DIRECTION.reversed()), strict=False):
        networks[name] = StoredNetwork(
            settings=settings,
            directions=[direction],
            search=SearchSettings(),
            parameters=1,
            weights=folder.add_weights(weights),
            source_vocabulary=folder.add_vocabulary(codec.source),
            target_vocabulary=folder.add_vocabulary(codec.target),
        )
    folder.commit(Manifest(networks=networks))
    return path
