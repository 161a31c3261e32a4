from hypothesis import given
from hypothesis import strategies as st

from duolect.corpus.monolingual import MonolingualFile, Pool


@given(st.integers(1, 300), st.integers(0, 400), st.integers(0, 9))
def test_a_sample_is_even_distinct_and_repeatable(tmp_path_factory, size, most, seed):
    lines = [f"{number}\u2028\r" for number in range(size)]
    pool = Pool.write(tmp_path_factory.getbasetemp() / "pool.txt", lines)
    drawn = list(pool.sample(most, seed))
    assert len(set(drawn)) == len(drawn) == min(size, most)
    assert drawn == list(pool.sample(most, seed))
    for place, line in enumerate(drawn):
        assert abs(lines.index(line) - place * size / len(drawn)) <= size / len(drawn) + 1


def test_each_seed_draws_afresh(tmp_path):
    pool = Pool.write(tmp_path / "pool.txt", map(str, range(10_000)))
    assert len({*pool.sample(100, 1)} & {*pool.sample(100, 2)}) < 10


def test_paragraphs_become_sentences_and_blank_lines_nothing(tmp_path):
    sentences = [f"Der Hund Nummer {number} läuft über die Wiese." for number in range(4)]
    (path := tmp_path / "text.txt").write_text(
        f"{' '.join(sentences)}\r\n\r\n***\r\nJa.", "utf-16", newline=""
    )
    assert list(MonolingualFile("de", path).sentences()) == [*sentences, "Ja."]
