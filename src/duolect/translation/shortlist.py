"""The tokens that a network learnt to write. A search that scores only these is faster.

In a vocabulary that languages share, about half the pieces belong to the other one. A search adds
its source's own pieces. A list of each word's aligned translations would be shorter, but
CTranslate2 pools lists over a batch, and too many lines then change with their neighbours.
"""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from duolect.corpus.store import TokenStore
from duolect.models.folder import ModelFolder
from duolect.models.manifest import StoredNetwork
from duolect.text.codec import Codec

LARGEST_SHARE = 0.85  # of the vocabulary; a longer list saves nothing


@dataclass(frozen=True)
class Shortlist:
    by_tag: dict[str, list[int]]  # by the id of the source's language tag, or "" if it has none

    @classmethod
    def of(cls, store: TokenStore, codec: Codec) -> Self | None:
        """`store` must hold all that the network was trained on."""
        tags, rows = np.unique(store.first_ids * codec.tagged, return_inverse=True)
        is_written = np.zeros((len(tags), len(codec.target)), bool)
        is_written[:, [codec.target.end_id, *codec.target.silent_ids]] = True
        done, ends = 0, store.target_lengths.cumsum()
        for block in store.target_blocks():
            first, last = ends.searchsorted([done, done + len(block)], side="right")
            is_written[rows[first:last].repeat(store.target_lengths[first:last]), block] = True
            done += len(block)
        if not len(tags) or is_written.mean() > LARGEST_SHARE:
            return None
        names = list(map(str, tags)) if codec.tagged else [""]
        listed = (np.flatnonzero(row).tolist() for row in is_written)
        return cls(dict(zip(names, listed, strict=True)))

    @property
    def ids(self) -> set[int]:
        return set().union(*self.by_tag.values())

    def add_to(self, folder: ModelFolder, network: StoredNetwork) -> StoredNetwork:
        """`network`, with this list for its weights."""
        content = {"weights": network.weights.sha256, "by_tag": self.by_tag}
        file = folder.add_shortlist(json.dumps(content, separators=(",", ":")).encode())
        return network.model_copy(update={"shortlist": file})

    @classmethod
    def read(cls, folder: ModelFolder, network: StoredNetwork) -> Self | None:
        """A list that was made for other weights would keep these from writing what they learnt."""
        if network.shortlist is None:
            return None
        content = json.loads(folder.read(network.shortlist))
        return cls(content["by_tag"]) if content["weights"] == network.weights.sha256 else None

    def covers(self, first_source_id: int) -> bool:
        return "" in self.by_tag or str(first_source_id) in self.by_tag

    def written_after(self, first_source_id: int) -> list[int]:
        return self.by_tag.get(str(first_source_id)) or self.by_tag.get("", [])
