"""The weights that have a row for each token, as NumPy arrays."""

from collections.abc import Callable

import numpy as np
import safetensors.numpy

RowChange = Callable[[np.ndarray], np.ndarray]


def with_rows_changed(weights: bytes, source: RowChange, target: RowChange) -> bytes:
    """Every architecture has these names. A table that both sides share is the target's."""
    changes = dict.fromkeys(("embedding.weight", "output.weight", "output_bias"), target)
    changes["source_embedding.weight"] = source
    arrays = safetensors.numpy.load(weights)
    for name in changes.keys() & arrays.keys():
        arrays[name] = changes[name](arrays[name])
    return safetensors.numpy.save(arrays)
