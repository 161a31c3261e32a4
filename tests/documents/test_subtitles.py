import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect import InputError


def srt(*cues, pause=0):
    times = [(at * (1 + pause), at * (1 + pause) + 1) for at in range(len(cues))]
    return "".join(
        f"{number}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{text}\n\n"
        for number, (text, (start, end)) in enumerate(zip(cues, times, strict=True), 1)
    )


def test_only_the_words_of_webvtt_change(desk):
    text = (
        "WEBVTT - ein Titel\n\nSTYLE\n::cue { color: red }\n\nNOTE eine Notiz\n\nerster\n"
        "00:01.000 --> 00:02.000 align:start\n<v Anna Muster>Sie <i>wollen</i> R&amp;B.\n\n"
        "00:03.000 --> 00:04.000\n- <c.laut>Wer?</c>\n- Ich <00:03.500>nicht.\n\n"
        "00:05.000 --> 00:06.000\n♪ ein Lied ♪\n- [ Musik ]"
    )
    expected = text
    for words in ("Sie ", "wollen", "Wer", "Ich", "nicht", "ein Lied", "Musik"):
        expected = expected.replace(words, words.upper())
    assert desk("a.vtt", text) == expected
    assert desk.asked == ["Sie «1»wollen«/1» R&B.", "Wer?", "Ich «1/»nicht.", "ein Lied", "Musik"]
    assert [each.place for each in desk.segments] == [f"line {n}" for n in (10, 13, 14, 17, 18)]


def test_a_sentence_over_several_cues_is_translated_whole(desk):
    by = {
        "Wenn es morgen wieder regnet, bleiben wir zu Hause.": "If it rains again, we stay at home."
    }
    given = srt("<i>Wenn es morgen</i>\n<i>wieder regnet,</i>", "bleiben wir zu Hause.", "Gut.")
    expected = srt("<i>If it rains</i>\n<i>again,</i>", "we stay at home.", "Gut.")
    assert desk("a.srt", given, by) == expected


@pytest.mark.parametrize(
    ("cues", "pause"),
    [(("Ein Hund", "Eine Katze."), 0), (("ein Hund", "eine Katze"), 0), (("Ein", "guter."), 5)],
)
def test_cues_are_not_joined_unless_the_sentence_plainly_goes_on(desk, cues, pause):
    desk("a.srt", srt(*cues, pause=pause))
    assert desk.asked == list(cues)


def test_no_cue_is_left_empty_and_chinese_is_cut_between_characters(desk):
    given = srt("Das ist doch", "wohl klar.")
    assert desk("a.srt", given, lambda _: "Sure.") == srt("Sure.", "Sure.")
    assert desk("a.srt", given, lambda _: "这个，很清楚。") == srt("这个，", "很清楚。")


def test_a_translation_stays_text(desk):
    odd = "0:01 --> 0:02\n\n<b> &"
    assert desk("a.srt", srt("Ja"), lambda _: odd) == srt("0:01 → 0:02 ‹b> &")
    vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    assert desk("a.vtt", vtt + "Ja", lambda _: odd) == vtt + "0:01 --&gt; 0:02 &lt;b&gt; &amp;"


def test_text_after_a_blank_line_and_a_missing_blank_line(desk):
    text = srt("eins.\n\nzwei.", "drei.", "vier.").replace("drei.\n\n", "drei.\n")
    assert desk("a.srt", text) == text.upper()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_and_unicode_encodings_are_kept(desk, encoding, end):
    text = srt("Schöne Grüße an\nalle Mädchen.", "Tschüs für heute.").replace("\n", end)
    text = "\ufeff" * (encoding == "utf-16-be") + text
    written = "utf-8" if encoding == "cp1252" else encoding
    new = desk("a.srt", text.encode(encoding), lambda text: text.replace("e", "е"))
    assert new == text.replace("e", "е").encode(written)
    assert desk("a.srt", text.encode(encoding), str) == text.encode(encoding)


@pytest.mark.parametrize(("text", "line"), [("nur Text", 1), (srt("a") + "2\n00:x --> y\n", 6)])
def test_what_is_no_subtitle_is_refused(desk, text, line):
    with pytest.raises(InputError, match=f"a.srt, line {line}: "):
        desk("a.srt", text)


WORDS = ["<i>", "</i>", "{\\an8}", "- ", "Wort ", "und so ", "Ende.", ",", "\n", " ", "♪", "&amp;"]
CUES = st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map("".join), min_size=1, max_size=6)


@given(CUES, st.sampled_from([("a.srt", ""), ("a.vtt", "WEBVTT\n\n")]))
def test_any_subtitles_keep_their_timing(desk, cues, kind):
    name, text = kind[0], kind[1] + srt(*cues)
    assert desk(name, text, str) == text
    old, new = (
        [line for line in each.split("\n") if "-->" in line or line.isdigit()]
        for each in (text, desk(name, text))
    )
    assert old == new


def test_a_line_of_spaces_does_not_end_a_webvtt_cue(desk):
    text = "WEBVTT\n\n00:01.000 --> 00:02.000 align:start\n \nHallo\n\nNOTE eine Notiz\n"
    assert desk("a.vtt", text) == text.replace("Hallo", "HALLO")


@pytest.mark.parametrize(
    "timing",
    [
        "00:00:02,000 -> 00:00:03,000",
        "00：00：02，000 --> 00：00：03，000",
        "-0:00:01,000 --> 0:00:03,000",
    ],
)
def test_a_mangled_timing_is_refused_and_a_time_in_the_text_is_none(desk, timing):
    with pytest.raises(InputError, match="line 6: this timing cannot be read"):
        desk("a.srt", f"{srt('a')}2\n{timing}\nb\n")
    assert desk("a.srt", srt("10:30 -> 11:00"), str) == srt("10:30 -> 11:00")
