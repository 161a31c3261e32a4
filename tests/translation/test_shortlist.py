from dataclasses import replace

import pytest
from engines import DIRECTION, PAIRS, codec_of, saved_network, write_model

import duolect
from duolect.corpus import store
from duolect.decoding.request import Query
from duolect.models.example import Example
from duolect.models.folder import ModelFolder
from duolect.models.settings import SearchSettings
from duolect.translation.choosing import EngineChoice
from duolect.translation.shortlist import Shortlist


@pytest.mark.parametrize("tagged", [False, True])
def test_it_lists_what_each_language_wrote(tmp_path, monkeypatch, tagged):
    monkeypatch.setattr(store, "_BLOCK_EXAMPLES", 2)
    codec = replace(codec_of("own"), tagged=tagged)
    examples = [Example([7 + n % 2, 290, 3], [300 + n] * (1 + n) + [3]) for n in range(5)]
    found = Shortlist.of(store.TokenStore.write(tmp_path, examples), codec)
    marks = {3, *codec.target.silent_ids}
    texts = {tag: [n for n in ids if n not in marks] for tag, ids in found.by_tag.items()}
    assert texts == (
        {"7": [300, 302, 304], "8": [301, 303]} if tagged else {"": [*range(300, 305)]}
    )
    assert all(marks <= set(ids) for ids in found.by_tag.values())


def test_a_list_of_nearly_everything_is_not_kept(tmp_path):
    everything = Example([3], [*range(len(codec_of("own").target))])
    assert Shortlist.of(store.TokenStore.write(tmp_path, [everything]), codec_of("own")) is None


@pytest.mark.parametrize("beam", [1, 3])
def test_a_search_keeps_to_the_list_of_its_tag(beam):
    codec, listed = codec_of("own"), {"7": [3, *range(300, 310)], "8": [3, *range(310, 320)]}
    choice = EngineChoice("ctranslate2-int8", "cpu")
    engine = choice.engine(codec, saved_network("own"), shortlist=Shortlist(listed))
    sources = codec.encode_sources([pair.source for pair in PAIRS[:5]], DIRECTION)
    copied = {token for source in sources for token in source}

    def written(tag, prefix=(), **options):
        queries = [Query([tag, *source], prefix) for source in sources]
        found = engine.search(queries, SearchSettings(beam=beam, **options))
        assert all(own[0].ids[: len(prefix)] == list(prefix) for own in found)
        return {token for own in found for each in own for token in each.ids} - copied

    assert written(7) <= set(listed["7"])
    assert written(8, no_repeat=2) <= set(listed["8"])
    assert written(7, [290, 291]) == written(7, [290, 291], shortlist=False)
    assert written(7, shortlist=False) - set(listed["7"])
    assert written(9) - {*listed["7"], *listed["8"]}


def test_a_search_may_copy_the_pieces_of_its_source():
    choice, settings = EngineChoice("ctranslate2-int8", "cpu"), SearchSettings(beam=1)
    engine = choice.engine(codec_of("own"), saved_network("own"), shortlist=Shortlist({"": [3]}))
    ((found,),) = engine.search([Query([300, 3])], settings)
    assert set(found.ids) == {300}


def test_a_list_holds_only_for_the_weights_that_it_was_made_for(tmp_path):
    folder, shortlist = ModelFolder(write_model(tmp_path, "own")), Shortlist({"": [3, 300]})
    network = folder.read_manifest().networks["main"]
    listed = shortlist.add_to(folder, network)
    retrained = listed.model_copy(update={"weights": folder.add_weights(b"other")})
    found = [Shortlist.read(folder, each) for each in (network, listed, retrained)]
    assert found == [None, shortlist, None]


def test_a_prefix_may_hold_tokens_that_the_list_lacks(model_folder, pairs):
    model = duolect.load(model_folder, engine="ctranslate2-int8", device="cpu")
    assert model.route("en").shortlist
    for beam in (1, 5):
        found = model.translate(pairs[0].source, target="en", prefix="Die Katze Ω", beam=beam)
        assert found.startswith("Die Katze Ω")
