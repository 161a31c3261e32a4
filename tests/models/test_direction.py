from hypothesis import given
from hypothesis import strategies as st

from duolect.models.direction import Block, Direction, compacted, described, expanded

LANGUAGES = st.sampled_from("abcdef")


@given(st.lists(st.builds(Direction, LANGUAGES, LANGUAGES), min_size=10, unique=True))
def test_blocks_hold_exactly_the_directions_that_they_were_made_from(directions):
    assert sorted(expanded(compacted(directions))) == sorted(directions)


def test_every_language_into_every_other_is_one_block():
    languages = tuple(f"l{number:03}" for number in range(202))
    directions = Block(languages, languages).directions()
    assert compacted(directions) == [Block(languages, languages)]
    assert described(directions) == "202 languages to 202 languages"
