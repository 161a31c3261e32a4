"""Translates a file with Eole 0.6.4 and a duolect model's weights.

convert MODEL EXPORT    adds Eole's files to a CTranslate2 export of MODEL
translate EXPORT FILE BEAM
"""

import json
import re
import sys
from pathlib import Path

import sentencepiece

RENAMES = {
    r"^(\w+)_norm": r"\1.layer_norm",
    r"^(\w+)\.(\d+)": r"\1.transformer_layers.\2",
    r"\.attention\.norm": ".input_layernorm",
    r"\.cross\.norm": ".precontext_layernorm",
    r"\.feed_forward\.norm": ".post_attention_layernorm",
    r"\.attention\.": ".self_attn.",
    r"\.cross\.": ".context_attn.",
    r"\.feed_forward\.up": ".mlp.gate_up_proj",
    r"\.feed_forward\.down": ".mlp.down_proj",
    r"\.query": ".linear_query",
    r"\.(key|value)": r".linear_\1s",
    r"\.output\.": ".final_linear.",
    r"^embedding": "src_emb.embeddings",
    r"^output_bias": "generator.bias",
}


def renamed(name):
    for pattern, replacement in RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


def convert(model, export):
    import safetensors.numpy

    model, export = Path(model), Path(export)
    (stored,) = json.loads((model / "model.json").read_bytes())["networks"].values()
    shape, weights = (
        stored["settings"],
        safetensors.numpy.load_file(model / stored["weights"]["name"]),
    )
    rope = {"rotary_theta": 100, "rotary_interleave": True}
    network = {
        "architecture": "transformer",
        "hidden_size": shape["width"],
        "transformer_ff": shape["feed_forward"],
        "heads": shape["heads"],
        "encoder": {"layers": shape["encoder_layers"], "rope_config": rope},
        "decoder": {"layers": shape["decoder_layers"], "rope_config": rope},
        "rope_config": rope,
        "embeddings": {
            "word_vec_size": shape["width"],
            "position_encoding_type": "Rotary",
            "normalize": True,
        },
        "share_embeddings": True,
        "share_decoder_embeddings": True,
    }
    tokens = json.loads((export / "shared_vocabulary.json").read_bytes())
    specials = {"pad_token": "<pad>", "unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
    config = {"model": network, "src_vocab": "", "share_vocab": True, "training": {}}
    (folder := export / "eole").mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.json").write_text(
        json.dumps({"src": tokens, "tgt": tokens, "specials": specials})
    )
    tensors = {renamed(name): tensor for name, tensor in weights.items()}
    safetensors.numpy.save_file(tensors, folder / "model.00.safetensors")


def translate(export, path, beam):
    from eole.config.run import PredictConfig
    from eole.inference_engine import InferenceEnginePY

    pieces = sentencepiece.SentencePieceProcessor(f"{export}/source.spm")
    lines = Path(path).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    sources = [" ".join([*tokens, "</s>"]) for tokens in pieces.encode(lines, out_type=str)]
    search = {"beam_size": int(beam), "max_length": 80, "batch_type": "sents", "batch_size": 64}
    config = PredictConfig(
        model_path=f"{export}/eole", src="", self_attn_backend="pytorch", **search
    )
    ranked = InferenceEnginePY(config).infer_list(sources)[-1]
    texts = (pieces.decode(candidates[0].split(" ")) for candidates in ranked)
    sys.stdout.buffer.write("".join(f"{text}\n" for text in texts).encode())


{"convert": convert, "translate": translate}[sys.argv[1]](*sys.argv[2:])
