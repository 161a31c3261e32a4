"""Which engine runs a network, where, and in what precision."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from duolect.errors import InputError
from duolect.models.settings import NetworkSettings, TransformerSettings
from duolect.text.codec import Codec
from duolect.threads import check_threads, usable_cores
from duolect.translation.ctranslate import HAS_OWN_OPENMP, WIDE, Place
from duolect.translation.engine import Engine
from duolect.translation.shortlist import Shortlist
from duolect.translation.weights import Weights, read_weights

ENGINES = ("auto", "torch", "ctranslate2", "ctranslate2-float32", "ctranslate2-int8")
_LEAST_INT8_WIDTH = 96  # a narrower network gains too little to be worth the rounding

SavedNetwork = tuple[NetworkSettings, Weights]


class _CannotRunError(Exception):
    """Says why CTranslate2 cannot run a network."""


@dataclass(frozen=True)
class EngineChoice:
    name: str = "auto"
    device: str = "auto"
    threads: int | None = None
    # Faster, and as repeatable, but then a sample depends on the other sentences of its batch.
    samples_by_batch: bool = False

    def __post_init__(self) -> None:
        if self.name not in ENGINES:
            raise InputError(f"There is no engine {self.name!r}. Use one of: {', '.join(ENGINES)}.")
        check_threads(self.threads)

    def engine(
        self, codec: Codec, *networks: SavedNetwork, shortlist: Shortlist | None = None
    ) -> Engine:
        """Several networks search together, as an ensemble."""
        if self.name != "torch":
            try:
                return self._ctranslate2(codec, networks, shortlist)
            except _CannotRunError as reason:
                if self.name != "auto":
                    raise InputError(f"CTranslate2 {reason}. Use --engine torch.") from None
        return self._torch(codec, networks)

    def _torch(self, codec: Codec, saved: Sequence[SavedNetwork]) -> Engine:
        # PyTorch takes seconds to import, so the files are checked first.
        read = [(settings, read_weights(weights)) for settings, weights in saved]
        from duolect.device import set_up
        from duolect.models.ensemble import Ensemble
        from duolect.models.networks import load_network
        from duolect.translation.torch_engine import TorchEngine

        networks = [load_network(settings, codec, weights) for settings, weights in read]
        network = networks[0] if len(networks) == 1 else Ensemble(networks)
        return TorchEngine(network.to(set_up(self.device, self.threads)), codec.target)

    def _ctranslate2(
        self, codec: Codec, saved: Sequence[SavedNetwork], shortlist: Shortlist | None
    ) -> Engine:
        (settings, weights), *others = saved
        if others:
            raise _CannotRunError("runs one model at a time, not an ensemble")
        if not isinstance(settings, TransformerSettings):
            raise _CannotRunError("runs only Transformers, and this model is recurrent")
        if settings.pointer:
            raise _CannotRunError("has no pointer, which this model needs")
        try:
            from duolect.translation.ctranslate.opening import open_engine
        except (ImportError, OSError) as error:
            raise _CannotRunError(f"does not load here ({error})") from None
        place = self._place(settings)
        precision = self.name.partition("-")[2] or _fastest_precision(settings, place.device)
        try:
            # float32 is for exact results, and a shortlist moves the scores a little.
            listed = shortlist if precision == "int8" else None
            engine = open_engine(settings, codec, weights, precision, listed, place)
        except InputError:
            raise
        except (RuntimeError, ValueError) as error:
            raise _CannotRunError(f"cannot run this on {place.device} here ({error})") from None
        engine.samples_by_batch = self.samples_by_batch
        return engine

    def _place(self, settings: TransformerSettings) -> Place:
        from ctranslate2 import get_cuda_device_count

        cards = 0 if self.device == "cpu" else get_cuda_device_count()
        if self.device in ("auto", "cpu") and not cards:
            return _on_cpu(settings, self.threads or usable_cores())
        card = re.fullmatch(r"auto|cuda(?::([0-9]{1,4}))?", self.device)
        if not card or int(card[1] or 0) >= cards:
            raise _CannotRunError(f"has no device {self.device!r} here")
        return Place("cuda", int(card[1] or 0))


def _on_cpu(settings: TransformerSettings, threads: int) -> Place:
    """Batches side by side scale best, but one sentence of a wide network needs several threads."""
    shares = HAS_OWN_OPENMP and settings.width >= WIDE
    team = max(size for size in (1, 2, 3, 4) if threads % size == 0) if shares else 1
    return Place("cpu", inter_threads=threads // team, intra_threads=team)


def _fastest_precision(settings: TransformerSettings, device: str) -> str:
    from ctranslate2 import get_supported_compute_types

    has_int8 = device == "cpu" and "int8" in get_supported_compute_types(device)
    return "int8" if has_int8 and settings.width >= _LEAST_INT8_WIDTH else "float32"
