"""Cutting work into slices loses nothing, and mixes nothing up."""

import asyncio
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.server.metrics import Metrics
from duolect.server.translating import passages
from duolect.server.worker import SLICE, Worker

runs = st.tuples(st.sampled_from(["a", "Sätze. ", "\n", " ", "猫", "猫。"]), st.integers(0, 6_000))


@given(st.lists(runs, max_size=5))
def test_passages_make_up_the_text(repeated):
    text = "".join(unit * count for unit, count in repeated)
    found = passages(text)
    assert "".join(found) == text
    assert all(len(each) <= SLICE + 7 or set(each) <= {*"aS"} for each in found)


def test_a_long_line_is_cut_between_sentences_and_never_in_a_link():
    assert all(each.endswith("Hause. ") for each in passages("Dr. Bär ist zu Hause. " * 900))
    link = "https://example.org/" + "a" * 2 * SLICE
    assert link in passages(f"Siehe {link} hier")


def test_a_long_text_keeps_its_alternatives_and_doubts(serve, shouter):
    text = "straße maybe 😀 weiter.\n" * 500
    answer = serve(shouter).translate(text, alternatives=1, doubts=True).json()
    assert answer["translatedText"] == answer["alternatives"][0].replace("!", "") == text.upper()
    doubted = [text.upper()[each["start"] : each["end"]] for each in answer["doubts"]]
    assert doubted == ["MAYBE"] * 500


def test_a_long_paragraph_goes_in_slices_outside_its_spans(serve, shouter):
    words = " ".join(["viele worte."] * 1_000)
    html = f"<p>{words} <b>{words}</b> {words}</p>"
    expected = html.replace(words, words.upper())
    assert serve(shouter).text(html, format="html") == expected
    assert len(shouter.batches) > 5


def doubled(items):
    return [2 * item for item in items]


def negated(items):
    return [-item for item in items]


async def worked(jobs):
    worker = Worker(Metrics())
    working = asyncio.create_task(worker.work())
    try:
        return await asyncio.gather(*(worker.run(task, items, int) for task, items in jobs))
    finally:
        working.cancel()


sizes = st.lists(st.integers(0, 2 * SLICE), max_size=6)


@given(st.lists(st.tuples(st.sampled_from([doubled, negated]), sizes), max_size=6))
def test_each_job_gets_its_own_results(jobs):
    assert asyncio.run(worked(jobs)) == [task(items) for task, items in jobs]


@pytest.mark.parametrize("task", [lambda items: items[1:], lambda _: next(iter([])), sys.exit])
def test_a_broken_task_fails_instead_of_shifting_answers_or_hanging(task):
    with pytest.raises((ValueError, RuntimeError)):
        asyncio.run(worked([(task, [1, 2])]))
