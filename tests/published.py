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


class Published(NamedTuple):
    """A model and its tokenizer as Transformers runs them."""

    model: Any
    tokenizer: Any

    def save(self, folder, **options):
        self.model.save_pretrained(folder, **options)
        self.tokenizer.save_pretrained(folder)
        return folder

    def inputs(self, sources, targets=None):
        """From German into English."""
        tokenizer = self.tokenizer
        if isinstance(tokenizer, transformers.NllbTokenizer):
            tokenizer.src_lang, tokenizer.tgt_lang = "deu_Latn", "eng_Latn"
        elif isinstance(tokenizer, transformers.M2M100Tokenizer):
            tokenizer.src_lang, tokenizer.tgt_lang = "de", "en"
        elif tokenizer.supported_language_codes:
            sources = [f">>eng<< {text}" for text in sources]
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        if targets:
            pad = tokenizer.pad_token_id
            if getattr(tokenizer, "separate_vocabs", False):
                ends = batch["labels"] == tokenizer.eos_token_id
                batch["labels"][ends.cumsum(1) > ends] = pad = -100
            batch["labels"][batch["labels"] == pad] = -100
        return batch

    def ids(self, sources, targets):
        batches = (self.inputs([a], [b]) for a, b in zip(sources, targets, strict=True))
        return [(each["input_ids"][0].tolist(), each["labels"][0].tolist()) for each in batches]

    @torch.no_grad()
    def log_probs(self, sources, targets):
        """Of each target token after the language tag."""
        batch = self.inputs(sources, targets)
        labels, first = batch["labels"], not self._is_marian
        scores = self.model(**batch).logits.log_softmax(-1)
        gold = scores.gather(-1, labels.clamp(min=0)[..., None])[..., 0]
        return [row[ids >= 0][first:].tolist() for row, ids in zip(gold, labels, strict=True)]

    @property
    def _is_marian(self):
        return isinstance(self.tokenizer, transformers.MarianTokenizer)

    def translate(self, sources, beam=1, limits=None):
        """`limits` are the most tokens for each text, without its end."""
        limits = limits or [40] * len(sources)
        batch, forced = self.inputs(sources), {}
        if not self._is_marian:
            forced["forced_bos_token_id"] = self.ids(["a"], ["a"])[0][1][0]
        ids = self.model.generate(**batch, **forced, num_beams=beam, max_new_tokens=max(limits) + 2)
        end, rows = self.model.config.eos_token_id, ids[:, 1 + len(forced) :].tolist()
        texts = [row[: min(n, [*row, end].index(end))] for row, n in zip(rows, limits, strict=True)]
        return self.tokenizer.batch_decode(texts, skip_special_tokens=True)

    def train(self, pairs, steps, *, batch=12, rate=0.007):
        optimiser = torch.optim.Adam(self.model.train().parameters(), rate, fused=True)
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = rate * min(10 * (step + 1) / steps, 1 - step / steps)
            chosen = [pairs[number] for number in torch.randint(len(pairs), (batch,))]
            optimiser.zero_grad()
            self.model(**self.inputs(*map(list, zip(*chosen, strict=True)))).loss.backward()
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
    return _pieces_in(path)


def _pieces_in(path):
    processor = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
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


def m2m100(work, pairs=PAIRS, size=300, *, splitter=None, **shape):
    pieces = _pieces_in(splitter) if splitter else _shared_splitter(work, pairs, size)
    count = _write_ids(work / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces)])
    files = str(work / "vocab.json"), str(splitter or work / "sentencepiece.bpe.model")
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
