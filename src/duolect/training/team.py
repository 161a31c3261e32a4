"""The processes that `torchrun` started for one run. A process on its own is a team of one.

The first of them leads: it alone writes files, validates and reads the clock.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from duolect.errors import InputError, TrainingError

T = TypeVar("T")

_PATIENCE = timedelta(days=1)  # the others wait while the leader prepares a corpus


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @classmethod
    def of_this_process(cls) -> "Team":
        if not {"RANK", "WORLD_SIZE"} <= os.environ.keys():
            return cls()
        return cls(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @contextmanager
    def joined(self, device: str) -> Iterator[str]:
        """Gives this process's own device, where the user named only a kind."""
        if self.size == 1:
            yield device
            return
        import torch
        from torch import distributed

        has_cards = device.startswith(("auto", "cuda")) and torch.cuda.is_available()
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if has_cards else "gloo", timeout=_PATIENCE
        )
        try:
            yield f"cuda:{os.environ['LOCAL_RANK']}" if has_cards else device.replace("auto", "cpu")
        finally:
            distributed.destroy_process_group()

    def lead(self, work: Callable[[], T]) -> T:
        """The leader does `work`, and all get its result, or its error."""
        if self.size == 1:
            return work()
        from torch import distributed

        outcome: list[Any] = [None, None]
        try:
            outcome[0] = work() if self.leads else None
        except (InputError, TrainingError, OSError) as error:
            outcome[1] = error
        distributed.broadcast_object_list(outcome)
        if outcome[1]:
            raise outcome[1]
        return outcome[0]

    def gathered(self, own: T) -> list[T]:
        """What each process gave, in the order of their ranks."""
        if self.size == 1:
            return [own]
        from torch import distributed

        everything = [own] * self.size
        distributed.all_gather_object(everything, own)
        return everything


ALONE = Team()
