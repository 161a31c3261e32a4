"""The one thread that runs the models, and whose turn it is.

Requests for the same task share a batch. A long job goes a slice at a time, and every second turn
belongs to the shortest job, so a short request waits for two slices at most. The other turns go
round, so no job waits for ever.
"""

import asyncio
import contextlib
import itertools
import time
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from duolect.server.metrics import Metrics
from duolect.server.threads import RequestThread

SLICE = 4_000  # characters in a turn
_LEAST_SIZE = 10  # even an empty text takes some work
_GATHERING_SHARE, _GATHERING_SECONDS = 0.25, 0.05  # of the last turn's time, and at most

Item = TypeVar("Item")
Result = TypeVar("Result")
# Gives a result for each item. Tasks that compare equal may share a batch.
Task = Callable[[Sequence[Item]], Sequence[Result]]


@dataclass(eq=False)
class _Job:
    task: Task[Any, Any]
    items: Sequence[Any]
    ends: Sequence[int]  # the size of the first 0, 1, 2... items together
    answer: asyncio.Future[list[Any]]
    results: list[Any] = field(default_factory=list)

    @property
    def left(self) -> int:
        return self.ends[-1] - self.ends[len(self.results)]

    def next_slice(self) -> Sequence[Any]:
        start = len(self.results)
        end = start + 1
        while end < len(self.items) and self.ends[end + 1] - self.ends[start] <= SLICE:
            end += 1
        return self.items[start:end]


class Worker:
    """Only tasks run in its thread. All else happens in the event loop, so nothing is locked."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics, self._thread = metrics, RequestThread()
        self._jobs: list[_Job] = []  # the one that has waited longest for a turn comes first
        self._arrival = asyncio.Event()

    async def run(
        self, task: Task[Item, Result], items: Sequence[Item], size: Callable[[Item], int]
    ) -> list[Result]:
        """The results for `items`. If the caller is cancelled, what is left is never computed."""
        if not items:
            return []
        sizes = (max(size(item), _LEAST_SIZE) for item in items)
        answer = asyncio.get_running_loop().create_future()
        job = _Job(task, items, array("q", itertools.accumulate(sizes, initial=0)), answer)
        self._jobs.append(job)
        self._arrival.set()
        try:
            return await answer
        finally:
            self._jobs.remove(job)

    async def work(self) -> None:
        """Take turns until cancelled."""
        for turn in itertools.count():
            while not self._waiting():
                await self._next_arrival()
            start = time.perf_counter()
            answered = await self._take_turn(is_for_shortest=turn % 2 == 0)
            seconds = time.perf_counter() - start
            self._metrics.work_seconds.inc(seconds)
            await self._gather(answered, seconds)

    async def _take_turn(self, *, is_for_shortest: bool) -> int:
        """Serve a batch, and say how many jobs it finished."""
        waiting = self._waiting()
        first = min(waiting, key=lambda job: job.left) if is_for_shortest else waiting[0]
        self._jobs.remove(first)
        self._jobs.append(first)
        await self._serve(batch := _batch_around(first, waiting))
        return sum(job.answer.done() for job in batch)

    def _waiting(self) -> list[_Job]:
        return [job for job in self._jobs if not job.answer.done()]

    async def _next_arrival(self) -> None:
        self._arrival.clear()
        await self._arrival.wait()

    async def _serve(self, batch: list[_Job]) -> None:
        slices = [job.next_slice() for job in batch]
        items = list(itertools.chain.from_iterable(slices))
        self._metrics.batch_texts.observe(len(items))
        try:
            results = iter(await self._thread.run(lambda: _run(batch[0].task, items)))
        except Exception as error:
            # An error may quote a text, so it goes only to the job that causes it when alone.
            for job in batch:
                if len(batch) > 1:
                    await self._serve([job])
                elif not job.answer.done():
                    job.answer.set_exception(error)
            return
        for job, own in zip(batch, slices, strict=True):
            job.results += itertools.islice(results, len(own))
            if not job.left and not job.answer.done():
                job.answer.set_result(job.results)

    async def _gather(self, answered: int, turn_seconds: float) -> None:
        """Give the clients that were just answered a moment to ask again.

        Otherwise the first one back would get a batch to itself, while the others wait.
        """
        expected = len(self._waiting()) + answered
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min(_GATHERING_SHARE * turn_seconds, _GATHERING_SECONDS)):
                while len(self._waiting()) < expected:
                    await self._next_arrival()


def _batch_around(first: _Job, waiting: list[_Job]) -> list[_Job]:
    """`first`, and the jobs with the same task that can finish alongside it."""
    batch, room = [first], SLICE
    for job in waiting:
        if job is not first and job.left <= room and job.task == first.task:
            batch.append(job)
            room -= job.left
    return batch


def _run(task: Task[Item, Result], items: list[Item]) -> list[Result]:
    """With a result too few, every later client would get another's answer."""
    return [result for _, result in zip(items, task(items), strict=True)]
