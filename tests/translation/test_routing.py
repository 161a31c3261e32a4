from types import SimpleNamespace

import pytest

from duolect import InputError
from duolect.models.direction import Direction
from duolect.models.settings import SearchSettings
from duolect.translation.route import Route
from duolect.translation.routing import Routes
from duolect.translation.translator import Translator

LANGUAGES = ["de", "en", "fr", "zh-Hans", "zh-Hant"]


def translator(sources, targets, labels_languages):
    codec = SimpleNamespace(source=SimpleNamespace(labels_languages=labels_languages))
    route = Route(Direction("de", "en"), codec, object(), SearchSettings())
    return Translator([Routes(route, sources, targets)])


def test_any_name_of_two_languages_picks_their_route():
    many = translator(LANGUAGES, LANGUAGES, True)
    assert len(many.directions) == 20
    assert many.route("zh-TW", "French").direction == ("fr", "zh-Hant")


@pytest.mark.parametrize(
    ("target", "source", "message"),
    [("en", None, "--source"), ("zh", "de", "zh-Hans or zh-Hant"), ("en", "ja", "not read ja")],
)
def test_a_choice_that_is_open_or_wrong_gets_advice(target, source, message):
    with pytest.raises(InputError, match=message):
        translator(LANGUAGES, LANGUAGES, True).route(target, source)


def test_a_network_that_is_not_told_its_source_needs_none():
    assert translator(["de", "fr"], ["en"], False).route().direction.target == "en"
