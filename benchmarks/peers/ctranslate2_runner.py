"""The least script that translates a file with an exported model: FOLDER FILE BEAM THREADS."""

import sys

import ctranslate2
import sentencepiece

folder, path, beam, threads = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
pieces = sentencepiece.SentencePieceProcessor(f"{folder}/source.spm")
translator = ctranslate2.Translator(folder, inter_threads=threads, intra_threads=1)
with open(path, encoding="utf-8") as lines:  # noqa: PTH123
    sources = pieces.encode([line.rstrip("\n") for line in lines], out_type=str)
results = translator.translate_batch(
    sources,
    beam_size=beam,
    max_batch_size=2_000 // beam,
    batch_type="tokens",
    max_decoding_length=80,
)
texts = pieces.decode([result.hypotheses[0] for result in results])
sys.stdout.buffer.write("".join(f"{text}\n" for text in texts).encode())
