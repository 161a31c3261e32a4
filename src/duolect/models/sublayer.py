"""The residual connection around each part of a Transformer's layer."""

from torch import Tensor, nn

from duolect.models.dropout import Dropout
from duolect.models.settings import TransformerSettings


class Sublayer(nn.Module):
    """Its norm comes either before its own work or after the sum."""

    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.width)
        self.dropout = Dropout(settings.dropout)
        self._norms_first = settings.norm == "pre"

    def input_from(self, states: Tensor) -> Tensor:
        return self.norm(states) if self._norms_first else states

    def added_to(self, states: Tensor, update: Tensor) -> Tensor:
        states = states + self.dropout(update)
        return states if self._norms_first else self.norm(states)
