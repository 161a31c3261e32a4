"""The fixed position vectors that published models add to their embeddings. No PyTorch here."""

import numpy as np


def waves(width: int, kind: str) -> np.ndarray:
    """Rates and phases (2, width). The vector of position p, from 0, is sin(p * rates + phases).

    Sines come first, then cosines. Fairseq counts from 2, and its last rate is exactly 1 / 10,000,
    which Marian's stops short of.
    """
    first, steps = (2, width // 2 - 1) if kind == "fairseq" else (0, width // 2)
    rates = np.tile(10_000 ** (np.arange(width // 2) / -steps), 2)
    return np.stack([rates, first * rates + np.repeat([0, np.pi / 2], width // 2)])


def sinusoid_table(length: int, width: int, kind: str) -> np.ndarray:  # (length, width)
    rates, phases = waves(width, kind)
    return np.sin(np.arange(length)[:, None] * rates + phases).astype(np.float32)
