import json
import shutil
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from support import real_data

from duolect import InputError
from duolect.dialogue.reading import DialogueCorpus
from duolect.dialogue.script import Fact

TURNS = ["Is the café open?", "Yes, it's open.", "Good."]
ONE, BOTH = [tuple(TURNS[:2])], [tuple(TURNS[:2]), tuple(TURNS[1:])]
ROLES = [{"role": "user", "content": TURNS[0]}, {"role": "assistant", "content": TURNS[1]}]
KVRET = [
    {"turn": "driver", "data": {"utterance": TURNS[0]}},
    {"turn": "assistant", "data": {"utterance": TURNS[1]}},
]
CONVLAB = [{"speaker": "user", "utterance": TURNS[0]}, {"speaker": "system", "utterance": TURNS[1]}]
SUBTITLES = """<document><s><time value="00:00:01,000"/><w>Is</w> <w>the</w> <w>café</w> <w>open</w>
<w>?</w></s><s><w>-</w> <w>Yes</w> <w>,</w> <w>it'</w> <w>s</w> <w>open</w> <w>.</w></s>
<s><time value="00:05:00,000"/><w>Later</w></s></document>"""

FORMATS = {
    "tabs": ("Is the café open?\tYes, it's open.\n\n", ONE),
    "csv": ('Question,Answer\nIs the café open?,"Yes, it\'s open."\n', ONE),
    "titled": ("Our FAQ\nid\tanswer\tquestion\n1\tYes, it's open.\tIs the café open?\n", ONE),
    "alternating": ("\n".join(TURNS[:2] * 2), ONE * 2),
    "double-spaced": ("\n\n".join(TURNS[:2] * 2), ONE * 2),
    "parted": ("\n".join([*TURNS, "===", *TURNS, "", *TURNS]), BOTH * 3),
    "daily": ("Is the café open ? __eou__ Yes , it ’ s open . __eou__ Good . __eou__\n", BOTH),
    "court": ("> A: Is the café\n> A: open?\n> MR. B: Yes, it's open.\n> A: Good.\n", BOTH),
    "labelled": ("Q: Is the café open?\nA: Yes, it's open.\nQ: Good.\n", ONE),
    "ubuntu": (
        "".join(f"2005-05-25T11:26:00.000Z\t{n % 2}\t\t{t}\n" for n, t in enumerate(TURNS)),
        BOTH,
    ),
    "logs": (json.dumps([{"text": "\n".join(TURNS)}]), BOTH),
    "messages": (
        json.dumps({"messages": [{"role": "system", "content": "Be kind."}, *ROLES]}),
        ONE,
    ),
    "kdconv": (json.dumps([{"messages": [{"message": text} for text in TURNS]}], indent=1), BOTH),
    "kvret": (json.dumps([{"dialogue": KVRET, "scenario": {"kb": {"items": None}}}]), ONE),
    "convlab": (json.dumps([{"turns": CONVLAB}]), ONE),
    "subtitles": (SUBTITLES, ONE),
    "babi": ("1 Ada is here.\n2 Is the café open? \tYes, it's open.\t1\n", ONE),
}


def read(path, dropped=None, purpose="train"):
    return list(DialogueCorpus(path, purpose).exchanges(Counter() if dropped is None else dropped))


def pairs_in(path, **options):
    return [(each.prompt, each.reply) for each in read(path, **options)]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_each_format_is_known_by_its_content(write, name, encoding, end):
    text, wanted = FORMATS[name]
    assert pairs_in(write("data", text.replace("\n", end), encoding)) == wanted


@pytest.mark.parametrize("named", ["", "movie_lines.txt", "movie_conversations.txt"])
def test_a_dangling_id_is_counted_and_its_neighbours_are_not_joined(write, tmp_path, named):
    def rows(*lines):
        return "\n".join(lines).replace("|", " +++$+++ ")

    lines = [f"L{n}|u0|m0|ADA|<i>{text}</i>" for n, text in enumerate("abcd")]
    write("movie_lines.txt", rows(*lines, "L8|torn"))
    write("movie_conversations.txt", rows("u0|u1|m0|['L0', 'L1', 'L9', 'L2', 'L3']"))
    write("movie_titles_metadata.txt", rows("m0|a film|1999|6.9|62847|['comedy']"))
    found = read(tmp_path / named, dropped := Counter())
    assert [(each.prompt, each.reply, each.earlier) for each in found] == [
        ("a", "b", []),
        ("c", "d", []),
    ]
    assert +dropped == {"dangling line id": 1, "malformed row": 1}
    assert len({each.group for each in found}) == 1


def test_malformed_records_are_counted(write):
    lines = [
        {"messages": ROLES},
        {"messages": 7},
        {"other": 1},
        {"messages": ROLES[1:]},
        {"messages": [{"content": {"a": 1}}]},
    ]
    path = write("log.jsonl", "\n".join(map(json.dumps, lines)))
    assert pairs_in(path, dropped=(dropped := Counter())) == ONE
    assert dropped == {"malformed row": 4}


def test_the_test_files_of_a_folder_are_not_trained_on(write, tmp_path):
    for part in ("train", "dev", "test"):
        write(f"data/qa_{part}.tsv", f"Which part?\t{part}\n")
    write("data/LICENSE", "Some terms.\nMore terms.\n")
    packed = (
        shutil.make_archive(tmp_path / "a", way, tmp_path / "data") for way in ("gztar", "zip")
    )
    for path in (tmp_path / "data", *map(Path, packed)):
        found = [pairs_in(path, purpose=purpose) for purpose in ("train", "validation", "test")]
        assert found == [[("Which part?", part)] for part in ("train", "dev", "test")]


def test_a_repeated_question_stays_in_one_group(write):
    path = write("qa.tsv", "Who sings?\tAda\npaths\tx\nwho sings ?\tChen\ta#b\tAda/Chen/\n")
    first, other, again = read(path)
    assert first.group == again.group != other.group
    assert again.also_right == ("Ada", "Chen")


def test_right_answers_may_follow_in_brackets(write):
    (exchange,) = read(write("qa.txt", "who sings ?\tAda_(alto)(Chen/Ada_(alto)/)\ta#b\n"))
    assert (exchange.reply, exchange.also_right) == ("Ada_(alto)", ("Chen", "Ada_(alto)"))


def test_questions_that_begin_with_a_number_are_no_story(write):
    rows = [(f"{number} plus one?", str(number + 1)) for number in (1, 7, 4)]
    assert pairs_in(write("sums", "\n".join(map("\t".join, rows)))) == rows


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our FAQ"], [], ["Question", "Answer"], TURNS[:2], ["How many?", 12]):
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(tmp_path / "faq.xlsx")
    assert pairs_in(tmp_path / "faq.xlsx") == [*ONE, ("How many?", "12")]


def test_half_of_a_character_does_no_harm(write):
    path = write("cut.jsonl", json.dumps({"question": "Hi \ud83d", "answer": "Hello \ud83d"}))
    assert pairs_in(path) == [("Hi", "Hello")]


def test_a_dialogue_brings_its_own_table(write):
    table = {"kb": {"items": [{"time": "5pm", "event": "dinner", "room": "-"}]}}
    (exchange,) = read(write("a.json", json.dumps([{"dialogue": KVRET, "scenario": table}])))
    assert exchange.facts == (Fact("dinner", "time", "5pm"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no conversations"),
        ('{"messages": [', "not valid JSON"),
        ("L1 +++$+++ u0 +++$+++ m0 +++$+++ ADA +++$+++ Hi", "half of a corpus"),
        ("".join(f"a{n}\tlikes\tb{n}\n" for n in range(9)), "--knowledge"),
    ],
)
def test_what_is_no_dialogue_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("data", text))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("cornell-as-found", 693),
        ("cornell-cp1252", 142),
        ("egret-wenda", 2_908),
        ("kdconv", 2_541),
        ("kvret/kvret_test_public.json.xz", 806),
        ("opensubtitles", 4_712),
        ("ubuntu/dialogs.tar.xz", 73),
        ("babi-qa/en", 1_000),
    ],
)
def test_real_corpora(name, count):
    assert len(read(real_data(f"dialogue/{name}"))) == count
