import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect import InputError
from duolect.decoding.request import Hypothesis
from duolect.translation.markup import Tag

KEPT = [
    "%1$s", "{count}", "{{ user.name }}", "${HOME}", "%(n)d", "https://example.org/a_(b)?c=1&d=2",
    "ada@example.org", "`ls -l`", "👩‍🔬", "48213", "3,14", "2031-03-04", "UTF-16", "Łukasz", "東京",
    "notes.txt", "<img src='a.png'/>", "&amp;",
]  # fmt: skip
WORDS = ["Hund", "Katze", "sieht", "läuft", "heute", "Garten", "Vogel", "singt", "Maus", "Schnee"]
NETWORKS = {
    "echoes": lambda text: text,
    "reverses": lambda text: " ".join(reversed(text.split())),
    "repeats": lambda text: f"{text} {text}",
    "ignores": lambda text: "The dog runs.",
    "invents": lambda text: "50% of { the dog",
    "is silent": lambda text: "",
}
MODELS = st.tuples(st.sampled_from(sorted(NETWORKS)), st.booleans(), st.booleans())


def spans(inner):
    return st.lists(inner, min_size=1, max_size=3)


TREES = spans(st.recursive(st.sampled_from([*WORDS, "%s", "singt.", "\n", None]), spans))


def marked(tree, numbers):
    """A list within a list is a span, and None is a tag that stands alone."""
    for at, node in enumerate(tree):
        yield " " * bool(at)
        if isinstance(node, list):
            number = next(numbers)
            yield from (Tag("open", number), *marked(node, numbers), Tag("close", number))
        else:
            yield node or Tag("single", next(numbers))


def shown(parts):
    signs = {"open": "<{}>", "close": "</{}>", "single": "<{}/>"}
    return "".join(signs[p.kind].format(p.number) if isinstance(p, Tag) else p for p in parts)


@given(st.lists(st.sampled_from(KEPT), min_size=1, max_size=7, unique=True), MODELS)
def test_what_is_not_prose_arrives_once_whatever_the_network_does(scripted, kept, model):
    text = " ".join(f"{word} {each}" for word, each in zip(WORDS, kept, strict=False)) + " läuft."
    found = scripted(NETWORKS[model[0]], *model[1:]).translate(text)
    for each in kept:
        assert found.count(each) == 1 or (model[0], each) == ("repeats", "UTF-16")
    assert not re.search("[\ufffc\U00100000-\U0010ffff]", found)


@given(st.lists(st.sampled_from(KEPT + WORDS), min_size=1, max_size=40), st.booleans())
def test_a_network_that_echoes_gives_the_text_back(scripted, words, copies):
    text = " ".join(words)
    assert scripted(copies=copies).translate(text) == text


@given(TREES, MODELS)
def test_tags_come_back_once_and_nested_as_they_were(scripted, tree, model):
    def parents(parts):
        stack, found = [None], {}
        for tag in (part for part in parts if isinstance(part, Tag)):
            assert tag not in found
            assert tag.kind != "close" or stack.pop() == tag.number
            found[tag] = stack[-1] if tag.kind != "single" else None
            stack += [tag.number] * (tag.kind == "open")
        return found

    segment = tuple(marked(tree, itertools.count()))
    (found,) = scripted(NETWORKS[model[0]], *model[1:]).translate_marked([segment])
    assert parents(found.parts).keys() == parents(segment).keys()
    assert shown(found.parts).count("%s") == shown(segment).count("%s")
    assert shown(found.parts).count("%") == shown(segment).count("%")


@given(st.text("ab Ü1.%s{}<>/&;\n\t\r\ufffc\U0010fff0中。\u0301'", max_size=30), MODELS)
def test_any_text_keeps_its_lines(scripted, text, model):
    translator = scripted(NETWORKS[model[0]], *model[1:])
    (found,) = translator.translations([text], words=True, glossary={"ab": "ba"})
    assert found.text.count("\n") == text.count("\n")
    assert all(0 <= word.start < word.end <= len(found.text) for word in found.words)


@pytest.mark.parametrize("has_attention", [True, False])
def test_tags_follow_their_words(scripted, has_attention):
    translator = scripted(NETWORKS["reverses"], has_attention=has_attention)
    found = translator.translate("<b>Hund <i>sieht</i></b> Katze <a href='x'>heute</a>")
    assert found == "<a href='x'>heute</a> Katze <b><i>sieht</i> Hund</b>"


def test_a_tag_may_cross_sentences_and_lines(scripted):
    text = "Hund <b>läuft. Katze singt.\n%s Vogel</b> sieht <i>%d</i>."
    assert scripted().translate(text) == text


def test_unnumbered_placeholders_keep_their_order_and_numbered_ones_move(scripted):
    translator = scripted(NETWORKS["reverses"])
    assert translator.translate("%s sieht heute %d") == "%s heute sieht %d"
    assert translator.translate("%1$s sieht heute %2$d") == "%2$d heute sieht %1$s"


def test_the_text_around_placeholders_is_translated(model):
    found = model.translate("Der Hund sieht %1$s im Garten, weil {name} singt.", target="en")
    assert re.search(r"dog sees.*garden because.*sings", found)
    assert found.count("%1$s") == found.count("{name}") == 1


def test_eight_sentences_on_a_line_are_all_translated_in_order(model, pairs):
    sources = [pair.source for pair in pairs[2_000:] if len(pair.source) < 32][:8]
    assert len(sources) == 8
    found = model.translate(" ".join(sources), target="en")
    assert found == " ".join(model.translate(sources, target="en"))


def test_unseen_names_characters_and_numbers_are_carried_over(model):
    for unseen in ("Brzezinski", "Ḥaïfa", "北京", "90210", "✔"):
        found = model.translate(f"Der Hund sieht {unseen} im Garten.", target="en")
        assert found.count(unseen) == 1
        assert "dog" in found


def test_the_branches_of_a_plural_message_are_translated(scripted):
    text = "{n, plural, =0 {Hund} other {# Katze {where}}}"
    assert scripted(str.upper).translate(text, guard=False) == (
        "{n, plural, =0 {HUND} other {# KATZE {where}}}"
    )


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("im 1.000 Garten", "im 1,000 Garten", None),
        ("im 2,5 Garten", "im 2.5 Garten", None),
        ("im 21 Garten", "im twenty one Garten", None),
        ("im 14:00 Garten", "im 2 pm Garten", None),
        ("zwei im 2 Garten", "2 im 2 Garten", None),
        ("im 2,5 Garten", "im 25 Garten", "im 2,5 Garten"),
        ("im -4 Garten", "im 4 Garten", "im -4 Garten"),
        ("im 17 Garten", "im 17 17 Garten", "im 17 Garten"),
        ("im 17 Garten", "im 17 Garten 170", "im 17 Garten"),
        ("im 17 Garten", "im Garten", "im 17 Garten"),
    ],
)
def test_a_number_may_be_written_another_way_but_not_changed(scripted, source, written, expected):
    assert scripted(lambda _: written, copies=False).translate(source) == (expected or written)


def test_in_a_document_digits_stay_digits_and_a_label_gains_no_full_stop(scripted):
    translator = scripted(lambda text: text.replace("2", "two").rstrip(".") + ".")
    assert next(translator.translate_marked([("im 2 Garten",)])).parts == ("im 2 Garten",)


def test_a_long_number_and_a_long_list_reach_the_network_in_bounded_parts(scripted):
    translator, text = scripted(), f"Hund {'7' * 5_000} läuft " + "A1-" * 500
    assert translator.translate(text).replace(" ", "") == text.replace(" ", "")
    assert max(map(len, translator.read)) < 200


def test_a_repair_or_an_unknown_script_lowers_the_confidence(scripted):
    texts = ["Hund sieht %s heute", "Привет, мир!"]
    kept, unread = scripted().translations(texts)
    (repaired,) = scripted(NETWORKS["ignores"]).translations(texts[:1])
    assert 0 == unread.confidence < repaired.confidence < kept.confidence < 1
    assert unread.text == texts[1]


def test_each_word_has_a_confidence(scripted):
    translator = scripted(lambda text: text.replace("Katze", "cat"))
    (found,) = translator.translations(["Hund sieht Katze.\n\nKatze singt %s."], words=True)
    words = [(found.text[each.start : each.end], each.confidence > 0.5) for each in found.words]
    assert [word for word, is_sure in words if not is_sure] == ["cat", "cat"]
    assert len(words) == 6


def test_every_alternative_is_faithful(model):
    (found,) = model.translations(["Der Hund sieht %s im Garten."], target="en", nbest=4)
    assert found.alternatives
    assert all(each.text.count("%s") == 1 for each in found.alternatives)


def test_tags_that_do_not_nest_are_refused(scripted):
    crossed = Tag("open", 1), Tag("open", 2), "Hund", Tag("close", 1), Tag("close", 2)
    with pytest.raises(InputError, match="nest"):
        list(scripted().translate_marked([crossed]))


def test_a_label_is_read_as_a_sentence_by_a_network_that_knows_nothing_else(scripted):
    translator = scripted(lambda text: f"{text[:-1]} Katzen." if "." in text else f"{text} Hund.")
    found = translator.translate_marked([("%d Katze",), ("[ Katze ]",)])
    assert [each.parts for each in found] == [("%d Katze",), ("[ Katze ]",)]


@pytest.mark.parametrize(
    "whole",
    ["10<sup>3</sup>", "cm<sup>2</sup>", "H<sub>2</sub>O", "x<sub>i</sub>", "m²", "H₂O"],
)
@pytest.mark.parametrize("network", sorted(NETWORKS.keys() - {"repeats"}))
def test_an_index_stays_on_its_own_characters(scripted, whole, network):
    assert whole in scripted(NETWORKS[network]).translate(f"Hund sieht {whole} heute.")


def test_the_mark_of_a_footnote_is_no_part_of_its_word(scripted):
    mark = Tag("open", 1), Tag("open", 2), "1", Tag("close", 2), Tag("close", 1)
    translator = scripted(lambda text: text.replace("Hund", "dog"))
    (found,) = translator.translate_marked([("Der Hund", *mark, " läuft.")])
    assert shown(found.parts) == "Der dog<1><2>1</2></1> läuft."


@pytest.mark.parametrize("note", ["[12]", "😀", "<sup>1</sup>", "<img src='a.png'/>"])
def test_a_note_after_a_full_stop_hides_no_sentence(scripted, note):
    found = scripted(NETWORKS["ignores"]).translate(f"Hund läuft.{note} Katze singt.{note}")
    assert found == f"The dog runs.{note} The dog runs.{note}"


@pytest.mark.parametrize("figure", ["+49", "−17", "A380/400"])
def test_a_sign_or_a_code_does_not_cost_a_figure_its_numbers(scripted, figure):
    translator, text = scripted(NETWORKS["ignores"]), f"Hund sieht {figure} heute."
    (marked_text,) = translator.translate_marked([(text,)])
    for found in (translator.translate(text), shown(marked_text.parts)):
        assert all(number in found for number in re.findall(r"\d+", figure))


@pytest.mark.parametrize("marker", ["a) ", "(iv) ", "2. "])
def test_a_list_marker_stays_in_front(scripted, marker):
    found = scripted(NETWORKS["ignores"]).translate(marker + "Über Hund läuft.")
    assert found.startswith(marker)


def test_a_sentence_in_capitals_is_read_in_its_usual_case(scripted):
    translator = scripted(lambda text: text.replace("Hund", "dog"))
    assert translator.translate("DER HUND SIEHT %s UTF-16.") == "DER DOG SIEHT %s UTF-16."


def test_a_lead_in_and_an_ellipsis_are_layout_in_a_document(scripted):
    translator = scripted(lambda text: "Note::." if text.endswith(":") else "The dog runs.")
    (found,) = translator.translate_marked([("Garten: Der Hund läuft...",)])
    assert found.parts == ("Note: The dog runs...",)


def test_a_short_sentence_is_not_said_twice(scripted):
    def search(queries, settings, sampling=None):
        written = route.encode_targets(["A dog in a dog.", "A dog."])
        return [[Hypothesis(ids[:-1], -0.1) for ids in written] for _ in queries]

    translator = scripted()
    route = translator.route()
    route.engine.search = search
    found = translator.translate(["Der Hund.", "Der Hund sieht den Hund."], beam=2)
    assert found == ["A dog.", "A dog in a dog."]


@pytest.mark.parametrize("whole", ["$1", "+49 30 1234567"])
def test_a_dollar_placeholder_and_a_telephone_number_are_not_torn(scripted, whole):
    (found,) = scripted(NETWORKS["reverses"]).translate_marked([(f"Hund sieht {whole} heute",)])
    assert whole in shown(found.parts)


def test_a_translation_that_is_far_too_short_is_doubtful(scripted):
    texts = ["Der Hund singt.", "Der Hund sieht heute die Katze im Garten."]
    short, long = scripted(lambda text: "Dog.").translations(texts)
    assert short.confidence > 0.5 > long.confidence


def test_a_silent_network_loses_no_plain_sentence(scripted):
    assert scripted(NETWORKS["is silent"]).translate("Der Hund singt.") == "Der Hund singt."


def test_plain_and_other_texts_share_one_search_and_none_is_searched_twice(scripted):
    texts = ["Der Hund sieht heute die Katze im Garten.", "Der Hund singt."]
    translator = scripted(NETWORKS["is silent"])
    assert translator.translate([*texts, "Hund singt. Der Hund singt."])[:2] == texts
    assert translator.route().engine.batches == [["Hund singt.", *reversed(texts)]]


def test_a_network_that_only_guesses_runs_once_and_still_loses_nothing(scripted):
    translator = scripted(NETWORKS["ignores"])
    engine = translator.route().engine
    engine.score, engine.log_probs, engine.attention = -7.0, None, None
    (found,) = translator.translations(
        ["Hund <b>sieht</b> %s am 17 Garten Brzezinski."], words=True
    )
    assert all(found.text.count(each) == 1 for each in ("<b>", "</b>", "%s", "17", "Brzezinski"))
    assert len(engine.batches) == 1
    assert min(word.confidence for word in found.words) < 0.01
