"""Translates standard input with the model in this folder. It does not need duolect.

python translate.py [--beam N] [--source LANG] [--target LANG] < input.txt
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sentencepiece

Tokens = list[str]
Search = Callable[[list[Tokens], Tokens, int], list[Tokens]]  # sources, the prefix, the beam

_SIDES = "source", "target"


class Translator:
    def __init__(self, folder: Path) -> None:
        self.about = _read_json(folder / "export.json")
        opened = _open_onnx if self.about["format"] == "onnx" else _open_ctranslate2
        self.search = opened(folder, self.about)
        # A vocabulary of words has no such files, and takes text that is already split into words.
        self.splitters = [
            sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
            for path in (folder / "source.spm", folder / "target.spm")
            if path.exists()
        ]

    def split(self, lines: list[str]) -> list[Tokens]:
        if not self.splitters:
            return [line.split() for line in lines]
        return self.splitters[0].encode(lines, out_type=str, num_threads=1)

    def join(self, tokens: Tokens) -> str:
        if not self.splitters:
            return " ".join(tokens)
        # The target's model leaves the mark for a space in pieces that only the source's has.
        return self.splitters[1].decode_pieces(tokens).replace("\u2581", " ")

    def tags(self, source: str, target: str) -> tuple[Tokens, Tokens]:
        """What each source and each translation starts with."""
        reading, writing = self.about["sources"][source], self.about["targets"][target]
        return reading["source_prefix"] + writing["source_prefix"], writing["target_prefix"]

    def translate(self, lines: list[str], source: str, target: str, beam: int = 1) -> list[str]:
        tags, prefix = self.tags(source, target)
        found = self.search([tags + tokens for tokens in self.split(lines)], prefix, beam)
        texts = (self.join(tokens[len(prefix) :]).replace("\n", " ").strip() for tokens in found)
        return [text if line.strip() else line for line, text in zip(lines, texts, strict=True)]


def _open_ctranslate2(folder: Path, about: dict[str, Any]) -> Search:
    import ctranslate2

    translator = ctranslate2.Translator(str(folder))

    def search(sources: list[Tokens], prefix: Tokens, beam: int) -> list[Tokens]:
        by_length: dict[int, list[int]] = {}  # a call has one limit, which follows the length
        for number, tokens in enumerate(sources):
            by_length.setdefault(len(tokens), []).append(number)
        found: dict[int, Tokens] = {}
        for length, numbers in by_length.items():
            results = translator.translate_batch(
                [sources[number] for number in numbers],
                [prefix] * len(numbers),
                beam_size=beam,
                length_penalty=about["length_penalty"],
                max_batch_size=2_000 // beam,
                batch_type="tokens",
                max_input_length=0,  # by default, it cuts input and output short without a word
                min_decoding_length=1 + len(prefix),
                max_decoding_length=_limit(length, about) + len(prefix),
            )
            found.update(zip(numbers, (result.hypotheses[0] for result in results), strict=True))
        return [found[number] for number in range(len(sources))]

    return search


def _open_onnx(folder: Path, about: dict[str, Any]) -> Search:
    import numpy as np
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    encoder, decoder = (
        onnxruntime.InferenceSession(folder / f"{name}.onnx") for name in ("encoder", "decoder")
    )
    source_names, names = (_read_json(folder / f"{side}_vocabulary.json") for side in _SIDES)
    source_ids, ids = ({name: n for n, name in enumerate(own)} for own in (source_names, names))
    end, unknown = ids[about["end"]], source_ids[about["unknown"]]

    def greedy(tokens: Tokens, prefix: Tokens) -> Tokens:
        source = np.array([[source_ids.get(t, unknown) for t in [*tokens, about["end"]]]], np.int64)
        mask = np.ones_like(source)
        (memory,) = encoder.run(None, {"source": source, "mask": mask})
        cache, written = memory[:, :, :, :0], [ids[about["start"]]]
        for step in range(_limit(len(tokens), about) + len(prefix)):
            last = np.array(written[-1:], np.int64)
            inputs = {"token": last, "mask": mask, "memory": memory, "cache": cache}
            (log_probs,), cache = decoder.run(None, inputs)
            if step <= len(prefix):
                log_probs[end] = -np.inf  # no empty translations
            token = ids[prefix[step]] if step < len(prefix) else int(log_probs.argmax())
            if token == end:
                break
            written.append(token)
        return [names[token] for token in written[1:]]

    def search(sources: list[Tokens], prefix: Tokens, beam: int) -> list[Tokens]:
        if beam > 1:
            sys.exit("This example searches ONNX models greedily. Leave --beam out.")
        return [greedy(tokens, prefix) for tokens in sources]

    return search


def _limit(source_tokens: int, about: dict[str, Any]) -> int:
    """The most tokens in a translation."""
    return int(about["max_length_ratio"] * (source_tokens + 1)) + about["max_length_margin"]


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def main() -> None:
    translator = Translator(Path(__file__).parent)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beam", type=int, default=1)
    for side in _SIDES:
        known = list(translator.about[f"{side}s"])
        is_needed = len(known) > 1 and (side == "target" or translator.about["labels_sources"])
        parser.add_argument(f"--{side}", choices=known, default=known[0], required=is_needed)
    options = vars(parser.parse_args())
    lines = [line.decode("utf-8-sig").rstrip("\r\n") for line in sys.stdin.buffer]
    for text in translator.translate(lines, **options):
        sys.stdout.buffer.write(f"{text}\n".encode())


if __name__ == "__main__":
    main()
