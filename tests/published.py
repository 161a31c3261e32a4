"""Small checkpoints of each published family, made with the classes of Transformers itself."""

import io
import json
from typing import Any, NamedTuple

import sentencepiece
import torch
import transformers

from duolect.corpus.generated import generate_pairs

PAIRS = [pair[:2] for pair in generate_pairs(1_500) if len(pair[0]) < 36]
SMALL = {
    "d_model": 32,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 48,
    "decoder_ffn_dim": 48,
    "dropout": 0.0,
    "attention_dropout": 0.0,
    "encoder_layerdrop": 0.0,
    "decoder_layerdrop": 0.0,
    "init_std": 0.1,
}
_NLLB_NAMES = {"de": "deu_Latn", "en": "eng_Latn"}


class Published(NamedTuple):
    """A model and its tokenizer as Transformers runs them."""

    model: Any
    tokenizer: Any

    def save(self, folder, **options):
        self.model.save_pretrained(folder, **options)
        self.tokenizer.save_pretrained(folder)
        return folder

    def inputs(self, sources, targets=None, direction=("de", "en")):
        tokenizer = self.tokenizer
        if isinstance(tokenizer, transformers.NllbTokenizer):
            tokenizer.src_lang, tokenizer.tgt_lang = map(_NLLB_NAMES.get, direction)
        elif isinstance(tokenizer, transformers.M2M100Tokenizer):
            tokenizer.src_lang, tokenizer.tgt_lang = direction
        elif tokenizer.supported_language_codes:
            sources = [f">>{_NLLB_NAMES[direction[1]][:3]}<< {text}" for text in sources]
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        if targets:
            pad = tokenizer.pad_token_id
            if getattr(tokenizer, "separate_vocabs", False):
                ends = batch["labels"] == tokenizer.eos_token_id
                batch["labels"][ends.cumsum(1) > ends] = pad = -100
            batch["labels"][batch["labels"] == pad] = -100
        return batch

    def translate(self, sources, direction=("de", "en"), beam=1, limit=40):
        batch, forced = self.inputs(sources, None, direction), {}
        if not isinstance(self.tokenizer, transformers.MarianTokenizer):
            forced = {
                "forced_bos_token_id": self.inputs(["a"], ["a"], direction)["labels"][0, 0].item()
            }
        ids = self.model.generate(**batch, **forced, num_beams=beam, max_new_tokens=limit)
        end = self.model.config.eos_token_id
        texts = [row[: [*row, end].index(end)] for row in ids[:, 1 + len(forced) :].tolist()]
        return self.tokenizer.batch_decode(texts, skip_special_tokens=True)

    def train(self, pairs, steps, *, both_ways=False, batch=12, rate=0.007):
        optimiser = torch.optim.Adam(self.model.train().parameters(), rate, fused=True)
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = rate * min(10 * (step + 1) / steps, 1 - step / steps)
            chosen = [pairs[number] for number in torch.randint(len(pairs), (batch,))]
            sides, direction = [list(side) for side in zip(*chosen, strict=True)], ("de", "en")
            turn = -1 if both_ways and step % 2 else 1
            optimiser.zero_grad()
            self.model(**self.inputs(*sides[::turn], direction[::turn])).loss.backward()
            optimiser.step()
        self.model.eval()
        return self


def write_splitter(path, texts, size, kind):
    saved = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=saved,
        vocab_size=size,
        model_type=kind,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    path.write_bytes(saved.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=saved.getvalue())
    return processor.id_to_piece(list(range(3, processor.get_piece_size())))


def _write_ids(path, names):
    path.write_text(json.dumps({name: token for token, name in enumerate(names)}), "utf-8")
    return len(names)


def marian(work, pairs=PAIRS, size=200, *, tags=(), separate=False, **shape):
    """As in OPUS-MT, ids are in another order than the pieces, and padding is the last."""
    torch.manual_seed(0)
    files = [work / name for name in ("source.spm", "target.spm", "vocab.json", "target.json")]
    sides = [[text for pair in pairs for text in pair]] * 2 if tags else zip(*pairs, strict=True)
    read, written = (
        write_splitter(file, texts, size, "unigram")
        for file, texts in zip(files, sides, strict=False)
    )
    if not separate:
        read = written = {*read, *written}
    sizes = [
        _write_ids(file, ["</s>", "<unk>", *sorted(pieces), *tags, "<pad>"])
        for file, pieces in zip(files[2:], (read, written), strict=True)
    ]
    tokenizer = transformers.MarianTokenizer(
        *map(str, files[: 3 + separate]),
        source_lang="de",
        target_lang="en",
        separate_vocabs=separate,
    )
    config = transformers.MarianConfig(
        **{**SMALL, "activation_function": "swish", "scale_embedding": True, **shape},
        vocab_size=sizes[0],
        decoder_vocab_size=sizes[1],
        share_encoder_decoder_embeddings=not separate,
        pad_token_id=min(sizes) - 1,
        decoder_start_token_id=sizes[1] - 1,
    )
    model = transformers.MarianMTModel(config).eval()
    model.final_logits_bias.normal_(std=0.1)
    model.generation_config.bad_words_ids = [[sizes[1] - 1]]
    return Published(model, tokenizer)


def m2m100(work, pairs=PAIRS, size=300, **shape):
    pieces = _shared_splitter(work, pairs, size)
    count = _write_ids(work / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces)])
    files = str(work / "vocab.json"), str(work / "sentencepiece.bpe.model")
    return _fairseq(transformers.M2M100Tokenizer(*files), count + 108, shape)


def nllb(work, pairs=PAIRS, size=300, **shape):
    from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES

    _shared_splitter(work, pairs, size)
    tokenizer = transformers.NllbTokenizer.from_pretrained(
        work, extra_special_tokens=FAIRSEQ_LANGUAGE_CODES
    )
    return _fairseq(tokenizer, len(tokenizer) + 2, shape)


def _shared_splitter(work, pairs, size):
    texts = [text for pair in pairs for text in pair]
    return write_splitter(work / "sentencepiece.bpe.model", texts, size, "bpe")


def _fairseq(tokenizer, size, shape):
    torch.manual_seed(0)
    config = transformers.M2M100Config(**{**SMALL, **shape}, vocab_size=size)
    return Published(transformers.M2M100ForConditionalGeneration(config).eval(), tokenizer)
