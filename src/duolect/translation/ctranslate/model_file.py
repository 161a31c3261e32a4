"""CTranslate2's `model.bin`, in the version that all of its 4.x releases read.

The library's own writer imports PyTorch, which takes longer than a whole short translation.
"""

import struct
from collections.abc import Iterator, Mapping

import numpy as np

Variables = dict[str, np.ndarray]

_BINARY_VERSION, _SPECIFICATION, _REVISION = 6, "TransformerSpec", 7
_TYPE_IDS = {"float32": 0, "int8": 1, "int16": 2, "int32": 3}


def quantised(variables: Variables) -> Variables:
    """Each matrix of weights in int8, with a scale for each row. Tied matrices stay tied."""
    result, done = dict(variables), dict[int, tuple[np.ndarray, np.ndarray]]()
    for name, matrix in variables.items():
        if name.endswith("/weight"):
            if id(matrix) not in done:
                done[id(matrix)] = _in_int8(matrix)
            result[name], result[f"{name}_scale"] = done[id(matrix)]
    return result


def _in_int8(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    largest = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
    scale = 127 / np.where(largest > 1e-30, largest, 127)
    scaled = matrix * scale[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scale


def serialised(variables: Mapping[str, np.ndarray]) -> bytes:
    """An array that stands under several names is written once."""
    first_names = {id(variables[name]): name for name in sorted(variables, reverse=True)}
    own = sorted(first_names.values())
    aliases = sorted(set(variables).difference(own))
    parts: list[bytes | memoryview] = [struct.pack("<I", _BINARY_VERSION), _string(_SPECIFICATION)]
    parts.append(struct.pack("<II", _REVISION, len(own)))
    for name in own:
        parts += _variable(name, variables[name])
    parts.append(struct.pack("<I", len(aliases)))
    parts += (_string(alias) + _string(first_names[id(variables[alias])]) for alias in aliases)
    return b"".join(parts)


def _variable(name: str, array: np.ndarray) -> Iterator[bytes | memoryview]:
    yield _string(name)
    header = array.ndim, *array.shape, _TYPE_IDS[array.dtype.name], array.nbytes
    yield struct.pack(f"<B{array.ndim}IBI", *header)
    yield np.ascontiguousarray(array).data


def _string(text: str) -> bytes:
    return struct.pack("<H", len(text) + 1) + text.encode() + b"\0"
