import pytest
import torch
from support import END, START, random_examples, random_network

from duolect.decoding.search import BeamSearch, Symbols
from duolect.decoding.static import Shape, StaticStepper, Steppers
from duolect.decoding.stepper import NetworkStepper
from duolect.models.batch import Tokens
from duolect.models.settings import SearchSettings


@torch.inference_mode()
def search(steppers, sources, beam):
    limits = [len(source) + 3 for source in sources]
    with steppers.lend(Tokens.padded(sources), beam, max(limits)) as stepper:
        symbols = Symbols(START, END, [0, 1, START])
        return stepper, BeamSearch(stepper, limits, SearchSettings(beam=beam), symbols).run()


@pytest.mark.parametrize("beam", [1, 3])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_static_stepper_finds_the_same_batch_after_batch(device, beam):
    if not torch.get_device_module(device).is_available():
        pytest.skip(f"needs {device}")
    network, used = random_network("transformer").to(device), set()
    static, plain = Steppers(network, captures=True), Steppers(network, captures=False)
    for seed, count in enumerate((8, 5, 7, 1)):
        sources = [example.source for example in random_examples(count, seed=seed)]
        (stepper, found), (_, expected) = (search(each, sources, beam) for each in (static, plain))
        used.add(stepper)
        for own, other in zip(found, expected, strict=True):
            assert [each.ids for each in own] == [each.ids for each in other]
            assert [h.score for h in own] == pytest.approx([h.score for h in other], abs=1e-4)
    assert list(map(type, used)) == [StaticStepper] * 2


def test_the_step_can_be_captured():
    """The meta device holds no values, so a host read or a data-dependent shape raises."""
    stepper = StaticStepper(random_network("transformer").to("meta"), Shape(4, 3, 16, 64))

    def tensors():
        owners = vars(stepper) | vars(stepper._cache)
        return [*stepper._memory, *filter(torch.is_tensor, owners.values())]

    before = tensors()
    with torch.inference_mode():
        stepper._step()
    assert all(old is new for old, new in zip(before, tensors(), strict=True))


@pytest.mark.parametrize(("name", "length"), [("luong", 10), ("transformer", 1 << 20)])
def test_other_networks_and_large_batches_take_the_plain_stepper(name, length):
    steppers = Steppers(random_network(name), captures=True)
    with steppers.lend(Tokens.padded([[5, END]]), 1, length) as stepper:
        assert type(stepper) is NetworkStepper
