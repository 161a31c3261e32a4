from collections import Counter
from pathlib import Path

import pytest

from duolect.corpus.pair import Pair
from duolect.corpus.reading import find_corpora
from duolect.corpus.writing import beside, inert, is_tmx, tmx_file
from duolect.models.direction import Direction

WAY = Direction("de", "pt_BR")


@pytest.mark.parametrize("name", ["out.tmx", "out.TMX.gz"])
def test_a_memory_reads_back_with_its_weights(tmp_path, name):
    pairs = [
        Pair("Salz & <Pfeffer>", 'sal "e" ]]> pimenta', WAY, 0.125),
        Pair("cão\x00bom", "guter Hund", WAY.reversed()),
        Pair("nie", "nunca", WAY, 0.0),
    ]
    with tmx_file(tmp_path / name, "de", overwrite=False, inputs=[]) as write:
        assert write(pairs[:1]) + write(iter(pairs[1:])) == 3
    (corpus,) = find_corpora(tmp_path / name, WAY)
    dropped = Counter()
    read = [pair[:4] for pair in corpus.pairs(dropped)]
    assert read == [pairs[0][:4], ("guter Hund", "cão bom", WAY, 1)]
    assert dropped == {"zero weight": 1}
    assert is_tmx(tmp_path / name)


def test_a_part_is_named_before_the_suffixes():
    assert beside(Path("a/out.tsv.GZ"), "valid") == Path("a/out.valid.tsv.GZ")


@pytest.mark.parametrize("cell", ["=A1", " +1", "＠x", '"=A1"'])
def test_a_formula_is_made_text(cell):
    assert inert(cell) == f"'{cell}"
