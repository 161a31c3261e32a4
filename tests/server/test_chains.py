"""Glossaries and memories, with one model and across a pivot."""

from duolect.server.chains import Chain, Hop
from duolect.translation.glossary import Glossary
from duolect.translation.markup import MarkedTranslation
from duolect.translation.memory import TranslationMemory


def test_a_glossary_and_a_memory_apply_to_their_languages(serve, model, tmp_path):
    glossary, tm = tmp_path / "terms.csv", tmp_path / "memory.tsv"
    glossary.write_text("de,en\nHund,hound\n")
    tm.write_text("de\ten\nDie Katze singt.\tApproved.\n")
    client = serve(model, glossary=glossary, tm=tm, reload_seconds=0.02)
    assert "hound" in client.text("Der Hund wartet.")
    assert "hound" in client.text("<p>Der Hund wartet.</p>", format="html")
    assert client.text("Die Katze singt.") == "Approved."
    glossary.write_text("de,en\nHund,mongrel\n")
    client.wait_for('duolect_reloads_total{outcome="done"}', 1)
    assert "mongrel" in client.text("Der Hund wartet.")


def test_what_is_given_for_the_two_ends_crosses_a_pivot(serve, model, shouters, tmp_path):
    class Copier(shouters):
        def translations(self, texts, **options):
            return Chain(()).translations(texts)

        def translate_marked(self, segments, **options):
            return Chain(()).translate_marked(segments)

    glossary, tm = tmp_path / "terms.csv", tmp_path / "memory.tsv"
    glossary.write_text("de,fr\nHund,chien\n")
    tm.write_text("de\tfr\nDie Katze singt.\tLe chat chante.\n")
    client = serve(model, Copier("en>fr"), glossary=glossary, tm=tm)
    text = "Der Hund wartet: https://example.org/Hund\n Die Katze singt."
    first, second = client.text(text, "de", "fr").split("\n")
    assert first.count("chien") == first.count("https://example.org/Hund") == 1
    assert second == " Le chat chante."
    html = client.text(
        "<p>Die Katze singt.</p><p>Der <b>Hund</b> wartet.</p>", "de", "fr", format="html"
    )
    assert html.startswith("<p>Le chat chante.</p>")
    assert "chien" in html
    assert "dog" in client.text("Der Hund wartet.", "de", "en")


def test_pinned_terms_move_the_words_and_reach_the_alternatives(shouters):
    class Keeper(shouters):
        def translations(self, texts, **options):
            for each in super().translations(texts, **options):
                others = tuple(o._replace(text=o.text.lower()) for o in each.alternatives)
                yield type(each)(each.text.lower(), 0, others, words=each.words)

    hops = tuple(Hop(each, each.directions[0]) for each in (Keeper("de>en"), Keeper("en>fr")))
    chain = Chain(hops, Glossary({"Hund": "Chien"}))
    (found,) = chain.translations(["Hund maybe"], nbest=2, words=True)
    assert (found.text, found.alternatives[0].text) == ("Chien maybe", "!Chien maybe")
    assert found.text[found.words[-1].start : found.words[-1].end] == "maybe"


def test_across_a_pivot_only_what_no_model_wrote_is_approved(shouters, tmp_path):
    class Recaller(shouters):
        def translate_marked(self, segments, **options):
            return [MarkedTranslation(parts, 1, options["source"] == "en") for parts in segments]

    hops = tuple(Hop(each, each.directions[0]) for each in (Recaller("de>en"), Recaller("en>fr")))
    chain = Chain(hops, tm=TranslationMemory({"Hund": "Chien"}))
    found = chain.translate_marked([("Hund",), ("Katze",)])
    assert [(each.parts, each.is_approved) for each in found] == [
        (("Chien",), True),
        (("Katze",), False),
    ]
