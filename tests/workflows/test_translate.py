import gzip
import json
import subprocess
import sys

import pytest
from support import run

import duolect
from duolect import InputError


@pytest.fixture
def manual(tmp_path, pairs):
    first, second = (pair.source for pair in pairs[2_000:2_002])
    path = tmp_path / "manual.md"
    path.write_bytes(f"# {first}\r\n\r\n```\r\n{first}\r\n```\r\n\r\n- {second}\r\n".encode())
    return path


def expected(model, pairs):
    sources = [pair.source for pair in pairs[2_000:2_002]]
    first, second = model.translate(sources, target="en")
    return f"# {first}\r\n\r\n```\r\n{sources[0]}\r\n```\r\n\r\n- {second}\r\n"


def test_a_document_is_known_by_its_suffix(model, pairs, manual, tmp_path, capsys):
    packed, out = tmp_path / "MANUAL.MD.gz", tmp_path / "out.md"
    packed.write_bytes(gzip.compress(manual.read_bytes()))
    segments = duolect.translate(model, packed, out, source="de", as_json=True)
    assert out.read_bytes().decode() == expected(model, pairs)
    records = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [each["place"] for each in records] == ["line 1", "line 7"]
    assert [(each["text"], each["confidence"]) for each in records] == [s[2:4] for s in segments]


def test_the_command_takes_a_document_on_standard_input(model_folder, model, pairs, manual):
    options = "--source", "de", "--format", "md", "--device", "cpu"
    done = run("translate", model_folder, *options, stdin=manual.read_bytes())
    assert done.stdout == expected(model, pairs)
    assert "Segments translated: 2." in done.stderr


@pytest.mark.parametrize("format", ["lines", "txt"])
def test_doubtful_segments_are_listed(model, pairs, tmp_path, format):
    odd = "=Quarkzwölf xylo wie Öl mit der die das ob"
    (path := tmp_path / "a").write_text(f"{pairs[0].source}\n\n{odd}\n", encoding="utf-8")
    table = tmp_path / "doubtful.tsv"
    duolect.translate(model, path, tmp_path / "b", target="en", format=format, doubtful=table)
    header, row = (line.split("\t") for line in table.read_text("utf-8").splitlines())
    assert header == ["place", "confidence", "source", "translation"]
    assert (row[0], row[2]) == ("line 3", f"'{odd}")


def test_a_failure_leaves_no_output_and_the_input_is_safe(model, manual, tmp_path):
    (catalogue := tmp_path / "a.po").write_text('msgid ""\nmsgstr "Language: fr\\n"\n')
    (table := tmp_path / "old.tsv").write_text("other")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    out = tmp_path / "out"
    for file, options, message in [
        (catalogue, {"doubtful": tmp_path / "d.tsv"}, "into fr, but"),
        (manual, {"out": manual, "overwrite": True}, "also the input"),
        (manual, {"out": catalogue, "doubtful": tmp_path / "d.tsv"}, "--overwrite"),
        (manual, {"doubtful": table}, "--overwrite"),
        (manual, {"doubtful": out}, "both"),
        (manual, {"nbest": 2}, "--format lines"),
        (manual, {"format": "pdf"}, "docx"),
        (manual.with_suffix(".RTF"), {}, "Save it as one of"),
    ]:
        with pytest.raises(InputError, match=message):
            duolect.translate(model, file, target="en", **{"out": out, **options})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_lines_do_not_wait_for_the_code_of_documents():
    code = "import sys, duolect.workflows.translate; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"duolect.documents.job", "markdown_it"} & set(modules)
