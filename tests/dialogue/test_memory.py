import sqlite3
from contextlib import closing

import pytest
import torch
from torch.nn import functional

from duolect import InputError
from duolect.dialogue.memory.network import QueryReduction, _both_ways
from duolect.dialogue.memory.store import MemoryFile


def test_the_unrolled_runs_agree_with_a_loop():
    generator = torch.Generator().manual_seed(0)
    opening, new = torch.randn(2, 2, 7, generator=generator)
    gates = opening.sigmoid()
    survival = _both_ways(functional.logsigmoid(-opening).cumsum(-1)[None])[0]
    for run, places in enumerate((range(7), reversed(range(7)))):
        state = 0
        for place in places:
            state = gates[run, place] * new[run, place] + (1 - gates[run, place]) * state
            assert torch.isclose(survival[run, place] @ (gates[run] * new[run]), state, atol=1e-6)


def test_padding_and_other_stories_change_nothing():
    torch.manual_seed(0)
    network = QueryReduction([False, *[True] * 8], 16, 2)
    statements, questions = torch.randint(1, 9, (2, 4, 5)), torch.randint(1, 9, (2, 3))
    statements[0, 2:], statements[0, :, 3:] = 0, 0
    alone = network(statements[:1, :2, :3], questions[:1]).logits
    assert torch.allclose(network(statements, questions).logits[:1], alone, atol=1e-5)


def test_a_file_keeps_text_as_text_until_it_is_erased(tmp_path):
    said = ["My secret is '); DROP TABLE statements; --", "我住在北京。"]
    MemoryFile(path := tmp_path / "a?b.db").add(said)
    assert MemoryFile(path).statements() == said
    MemoryFile(path).erase()
    assert MemoryFile(path).statements() == []
    assert b"secret" not in path.read_bytes()


def test_another_file_is_left_alone(tmp_path, write):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE accounts (id)")
    for path in (tmp_path / "other.db", write("notes.txt", "Some notes of mine. " * 20)):
        before = path.read_bytes()
        with pytest.raises(InputError, match="Name a new file"):
            MemoryFile(path)
        assert path.read_bytes() == before


def test_the_file_of_a_newer_version_is_refused(tmp_path):
    MemoryFile(path := tmp_path / "m.db")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer duolect"):
        MemoryFile(path)
