"""Imported models against Transformers: agreement, decoding speed, and what trimming keeps.

The checkpoints are built here with the classes of Transformers.
--published names a folder with a real German-English Marian model, to time that instead.
"""

import sys
import time
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from string import ascii_lowercase

import torch
import transformers
from harness import Bench, show
from huggingface_hub import hf_hub_download

import duolect
from duolect.models.example import Example
from duolect.models.folder import ModelFolder
from duolect.text.normalisation import unescape
from duolect.text.splitter import Splitter

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import published

PARTS = ["agreement", "speed", "untrained", "trimming"]
bench = Bench(__doc__, parts=PARTS, lines=96, engines=["auto"], published="")
torch.set_num_threads(bench.options.threads)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
WAY = {"source": "de", "target": "en"}
PAIRS = list(zip(*(bench.lines("multi30k/train", side) for side in WAY.values()), strict=True))
GERMAN, ENGLISH = (bench.lines("multi30k/test2016", side) for side in WAY.values())
LINES = GERMAN[:100]
OPUS_TOKENS, OPUS_PIECES = 58_101, 32_000
WRITTEN_TOKENS = 15  # about those of a Multi30k caption


def checkpoint(name, build):
    """A folder in the layout of Transformers, which --work keeps for the next run."""
    saved = bench.work / name / "saved"
    if not saved.exists():
        saved.parent.mkdir(exist_ok=True)
        build(saved.parent).save(saved)
    return saved


def opened(saved):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(saved, dtype=torch.float32)
    theirs = published.Published(model, transformers.AutoTokenizer.from_pretrained(saved))
    return theirs, imported(saved)


def imported(saved):
    return duolect.import_model(saved, out=bench.work / "imported", overwrite=True)


def load(folder, engine):
    return duolect.load(folder, engine=engine, device="cpu", threads=bench.options.threads)


def share(ours, theirs):
    return f"{sum(a == b for a, b in zip(ours, theirs, strict=True)):,} of {len(ours):,}"


def lightly_trained(family, work):
    return family(work, PAIRS, 1_000, d_model=64, encoder_ffn_dim=128).train(PAIRS, 400)


def agreement():
    show("Family", "Engine", "Same ids", "Largest difference", "Same greedy text", "Distinct")
    for name, family in {
        "Marian": published.marian,
        "Marian, several targets": partial(published.marian, tags=[">>deu<<", ">>eng<<"]),
        "M2M100": published.m2m100,
        "NLLB": published.nllb,
    }.items():
        theirs, folder = opened(checkpoint(name, partial(lightly_trained, family)))
        ids, search = theirs.ids(GERMAN, ENGLISH), load(folder, "torch").route(**WAY).search
        # Output that never ends is cut at the same length on both sides.
        limits = [search.length_limit(len(source)) - 1 for source, _ in ids[: len(LINES)]]
        texts = theirs.translate(LINES, limits=limits)
        scores = theirs.log_probs(LINES, ENGLISH[: len(LINES)])
        for engine in ("torch", "ctranslate2-float32"):
            route = (model := load(folder, engine)).route(**WAY)
            targets = route.codec.encode_targets(ENGLISH, route.direction)
            ours = list(zip(route.encode(GERMAN), targets, strict=True))
            found = route.log_probs([Example(*each) for each in ours[: len(LINES)]])
            rows = zip(found, scores, strict=True)
            worst = max(abs(a - b) for row in rows for a, b in zip(*row, strict=True))
            same = share(model.translate(LINES, raw=True, beam=1, **WAY), texts)
            show(name, engine, share(ours, ids), f"{worst:.0e}", same, len(set(texts)))


def untrained(work, init_std=0.02):
    """A model of OPUS-MT's shape. As there, each language's SentencePiece model has 32,000 pieces.

    It never ends a sentence, and mostly repeats one word.
    """
    small = published.marian(work, PAIRS[:5_000], 2_000)
    config, ids = small.model.config, small.tokenizer.encoder
    words = ("▁Q" + "".join(letters) for letters in product(ascii_lowercase, repeat=4))
    fillers = list(islice(words, OPUS_TOKENS - len(ids)))
    ids.update(zip(fillers, count(len(ids))))
    for name, own in (("source.spm", fillers), ("target.spm", fillers[::-1])):
        splitter = Splitter((work / name).read_bytes())
        splitter.add(dict.fromkeys(own[: OPUS_PIECES - len(splitter.pieces)], ()))
        (work / name).write_bytes(splitter.to_bytes())
    shape = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    config.update({f"{a}_{b}": n for a in ("encoder", "decoder") for b, n in shape.items()})
    config.update({"vocab_size": OPUS_TOKENS, "decoder_vocab_size": OPUS_TOKENS})
    config.update({"d_model": 512, "init_std": init_std})
    model = transformers.MarianMTModel(config)
    model.generation_config = small.model.generation_config
    return published.Published(model, small.tokenizer)


@torch.no_grad()
def scripted(work):
    """The same, with weights that are set so that it always writes the same words.

    A product costs the same whatever its values. And as all outputs end together, Transformers
    spends nothing on those that have ended, which is its best case.
    """
    built = untrained(work, 0.002)
    model, decoder = built.model, built.model.model.decoder
    # The layers change little, so the last state is the position, and each picks its own token.
    written = [*range(OPUS_TOKENS - WRITTEN_TOKENS, OPUS_TOKENS), model.config.eos_token_id]
    positions = torch.layer_norm(decoder.embed_positions.weight[: len(written)], [512])
    positions[:, -1] = 8  # rows whose values are all large would overflow in int8 on AVX2
    model.lm_head.weight.normal_(std=1e-5)[written] = positions * 1e-4
    decoder.layers[-1].final_layer_norm.weight.fill_(1e4)
    return built


def timed(translate, lines):
    translate(["Hund."])
    wall, cpu = time.perf_counter(), time.process_time()
    texts = translate(lines)
    return texts, time.perf_counter() - wall, time.process_time() - cpu


def in_sorted_batches(theirs, route, lines, beam):
    """Transformers at its best: like lengths together, 32 at a time, and the same length limit."""
    ordered, found = sorted(lines, key=len), {}
    for batch in (ordered[start : start + 32] for start in range(0, len(ordered), 32)):
        limits = [route.search.length_limit(len(ids)) - 1 for ids in route.encode(batch)]
        found.update(zip(batch, theirs.translate(batch, beam, limits), strict=True))
    return [found[line] for line in lines]


def speed(build, lines):
    theirs, folder = opened(bench.options.published or checkpoint(build.__name__, build))
    route = load(folder, "auto").route()
    show("Beam", "Engine", "Seconds", "CPU seconds", "Times as fast", "By CPU time", "Same text")
    for beam in (4, 1):
        run = partial(in_sorted_batches, theirs, route, beam=beam)
        expected, their_wall, their_cpu = timed(run, lines)
        show(beam, "Transformers", their_wall, their_cpu, "", "", "")
        for engine, raw in product(bench.options.engines, (False, True)):
            run = partial(load(folder, engine).translate, beam=beam, raw=raw)
            texts, wall, cpu = timed(run, lines)
            ratios = their_wall / wall, their_cpu / cpu
            show(beam, engine + " --raw" * raw, wall, cpu, *ratios, share(texts, expected))


def multilingual(work):
    """An untrained M2M100 with a real vocabulary of 100 languages, that of XLM-R."""
    splitter = hf_hub_download("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")
    return published.m2m100(work, splitter=Path(splitter))


def trimming():
    folder = imported(checkpoint("multilingual", multilingual))
    tests = [
        [unescape(line) for side in WAY.values() for line in bench.lines(prefix, side)[:1_000]]
        for prefix in ("multi30k/test2016", "iwslt14-de-en/test")
    ]

    def cuts(model):
        stored = ModelFolder(model)
        pieces = stored.read_codec(stored.read_manifest().networks["main"]).source
        return len(pieces), [pieces.split(lines) for lines in tests]

    size, before = cuts(folder)
    show("Sample", f"Pieces of {size:,}", "Captions cut as before", "Talks", "Seconds")
    for name in ("", "multi30k/train", "iwslt14-de-en/train"):
        start, data = time.perf_counter(), [bench.data / name] if name else []
        trimmed = duolect.trim(folder, data, out=bench.work / "trimmed", overwrite=True, **WAY)
        seconds, (size, after) = time.perf_counter() - start, cuts(trimmed.path)
        show(name or "none", f"{size:,}", *map(share, after, before), seconds)


for part in bench.options.parts:
    {
        "agreement": agreement,
        "speed": partial(speed, scripted, GERMAN[: bench.options.lines]),
        "untrained": partial(speed, untrained, GERMAN[: bench.options.lines // 4]),
        "trimming": trimming,
    }[part]()
