"""The fixed position vectors that published models add to their embeddings."""

import math

import torch
from torch import Tensor


def sinusoids(positions: Tensor, width: int, kind: str) -> Tensor:
    """A vector (..., width) for each position from 0: first the sines, then the cosines.

    Fairseq counts from 2, and its last rate is exactly 1 / 10,000, which Marian's stops short of.
    """
    first, steps = (2, width // 2 - 1) if kind == "fairseq" else (0, width // 2)
    rates = (torch.arange(width // 2, device=positions.device) * -(math.log(10_000) / steps)).exp()
    angles = (positions[..., None] + first) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
