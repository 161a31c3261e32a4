import pytest
import torch
from published import PAIRS, m2m100, marian
from support import randomised

import duolect
from duolect.models.batch import Batch
from duolect.models.direction import Direction
from duolect.models.example import Example
from duolect.models.folder import ModelFolder, NetworkParts
from duolect.models.growing import grow
from duolect.models.manifest import Manifest
from duolect.models.networks import build_network, load_network, weights_of
from duolect.models.settings import RecurrentSettings, SearchSettings, TransformerSettings
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation
from duolect.text.settings import VocabularySettings

DE_EN, DE_KA, DE_LB = Direction("de", "en"), Direction("de", "ka"), Direction("de", "lb")
TEXTS = dict(zip(DE_EN, map(list, zip(*PAIRS, strict=True)), strict=True))
GEORGIAN = ["ძაღლი დარბის.", "კატა დარბის.", "ძაღლი თამაშობს."] * 12
NATIVE = {
    "subwords": TransformerSettings(width=16, feed_forward=16, encoder_layers=1, decoder_layers=1),
    "words": RecurrentSettings(width=8),
}


class Stored:
    def __init__(self, path):
        folder = ModelFolder(path)
        (self.network,) = folder.read_manifest().networks.values()
        self.codec, self.weights = (
            folder.read_codec(self.network),
            folder.read(self.network.weights),
        )

    def grow(self, texts, *directions, **options):
        return grow(self.network, self.codec, self.weights, texts, directions, **options)

    def load(self, grown):
        return load_network(self.network.settings, grown.codec, grown.weights)


def native(path, kind, *directions):
    codec = Codec.learn(TEXTS, directions, VocabularySettings(kind=kind))
    weights = weights_of(randomised(build_network(NATIVE[kind], codec)))
    parts = NetworkParts(
        NATIVE[kind], codec, weights, directions, SearchSettings(), Normalisation()
    )
    folder = ModelFolder(path)
    folder.commit(Manifest(networks={"main": folder.add_network(parts)}))
    return Stored(path)


def imported(work, family):
    return Stored(duolect.import_model(family(work).save(work / "saved"), out=work / "model"))


@pytest.fixture(scope="module", params=["subwords", "words", marian, m2m100])
def old(request, tmp_path_factory):
    work, kind = tmp_path_factory.mktemp("growing"), request.param
    return native(work, kind, DE_EN) if kind in NATIVE else imported(work, kind)


def examples(codec):
    sources, targets = TEXTS["de"][:20], TEXTS["en"][:20]
    return list(
        map(Example, codec.encode_sources(sources, DE_EN), codec.encode_targets(targets, DE_EN))
    )


@torch.no_grad()
def test_old_text_keeps_its_ids_and_old_ids_their_logits(old):
    grown = old.grow({"de": GEORGIAN, "en": GEORGIAN}, DE_EN)
    assert len(grown.codec.target) > len(old.codec.target)
    assert examples(grown.codec) == examples(old.codec)
    batch, logits = Batch.padded(examples(old.codec), old.codec.target.start_id), []
    for network in map(old.load, (old, grown)):
        hidden = network.decode(batch.target, network.encode(batch.source))
        logits.append(torch.nn.functional.linear(hidden, *network.output_layer()))
    torch.testing.assert_close(logits[1][..., : len(old.codec.target)], logits[0])


def test_a_new_script_is_written_in_few_pieces_also_after_saving(old):
    grown = old.grow({"ka": GEORGIAN}, DE_EN, DE_KA)
    assert grown[1:] == old.grow({"ka": GEORGIAN}, DE_EN, DE_KA)[1:]
    saved = grown.codec.source.to_bytes(), grown.codec.target.to_bytes()
    codec = Codec.restore(grown.codec.target.kind, *saved, tagged=grown.codec.tagged)
    assert codec.is_shared == old.codec.is_shared
    ids = codec.target.encode(GEORGIAN[0], "ka")
    assert codec.target.decode(ids, "ka") == GEORGIAN[0]
    assert len(ids) <= 3
    assert not set(ids) & set(codec.target.silent_ids)
    prefixes = [codec.source_prefix(way) + codec.target_prefix(way) for way in (DE_EN, DE_KA)]
    assert prefixes[0] != prefixes[1]
    for name in ("<synthetic>", "<turn>", "<keep:0>"):
        assert codec.target.control_id(name) in codec.target.silent_ids


def test_a_frequent_term_starts_as_the_mean_of_its_old_pieces(old):
    if old.codec.source.kind == "words":
        pytest.skip("a word has no pieces")
    term, rare = "dinkelsauerteig", "nudelholz"
    grown = old.grow({"de": [*TEXTS["de"], *[f"Der {term}."] * 30, rare]}, DE_EN)
    (token,) = grown.codec.source.encode(term)
    table = old.load(grown).embedding.weight
    torch.testing.assert_close(table[token], table[old.codec.source.encode(term)].mean(0))
    assert not any("holz" in piece for piece in grown.added)


def test_with_no_room_for_pieces_only_marks_are_added(old):
    assert old.grow({"ka": GEORGIAN}, DE_EN, DE_KA, most_pieces=0).added == []


def test_marks_that_a_published_model_lacks_are_left_out_until_it_grows(tmp_path):
    old = imported(tmp_path, marian)
    plain = old.codec.encode_sources(["Hund"], DE_EN)
    assert old.codec.encode_sources(["Hund"], DE_EN, [["Katze"]], synthetic=True) == plain
    codec = old.grow({}, DE_EN).codec
    (marked,) = codec.encode_sources(["Hund"], DE_EN, synthetic=True)
    assert marked == [codec.source.control_id("<synthetic>"), *plain[0]]


def test_an_imported_model_is_tuned_to_write_a_new_script(tmp_path):
    start = duolect.import_model(m2m100(tmp_path).save(tmp_path / "saved"), out=tmp_path / "start")
    for language, lines in {"de": TEXTS["de"][:200], "ka": GEORGIAN[:1] * 200}.items():
        (tmp_path / f"new.{language}").write_text("\n".join(lines), "utf-8")
    tuned = duolect.train(
        tmp_path / "new",
        source="de",
        target="ka",
        out=tmp_path / "tuned",
        from_model=start,
        valid=tmp_path / "new",
        steps=30,
        device="cpu",
        settings={
            "adam_rate": 0.02,
            "batch_tokens": 128,
            "validations": 1,
            "clean": False,
            "keep": "overlap",
        },
    )
    assert tuned.translate("Der Hund läuft.", source="de", target="ka") == GEORGIAN[0]


def test_a_new_tag_starts_as_that_of_a_related_language(tmp_path):
    old = native(tmp_path, "subwords", DE_EN, DE_EN.reversed())
    grown = old.grow({}, DE_EN, DE_LB)
    table = old.load(grown).embedding.weight
    german, luxembourgish, english = (
        table[grown.codec.source.control_id(f"<to:{name}>")] for name in ("de", "lb", "en")
    )
    assert luxembourgish.equal(german)
    assert not luxembourgish.equal(english)
