import pytest
import torch
from support import START, random_examples, random_network

from duolect.models.batch import Batch
from duolect.training.learner import Learner, with_own_predictions
from duolect.training.loss import Loss
from duolect.training.settings import TrainingSettings

BATCH = Batch.padded(random_examples(8), START)


def learner_on(device, samples=0, name="transformer", **settings):
    loss = Loss(torch.ones(20, device=device), 0.1, samples)
    return Learner(random_network(name).to(device), loss, TrainingSettings(**settings))


def gradients(learner):
    return torch.cat([weight.grad.flatten() for weight in learner.network.parameters()])


def test_parts_add_up_to_the_whole_batch():
    whole, parts = learner_on("cpu"), learner_on("cpu")
    whole.accumulate([BATCH])
    parts.accumulate(BATCH.split(3))
    torch.testing.assert_close(gradients(parts), gradients(whole))


def test_gradients_are_clipped():
    learner = learner_on("cpu", clip_norm=0.001)
    learner.accumulate([BATCH])
    learner.update(1, 1)
    assert gradients(learner).norm().item() == pytest.approx(0.001, rel=0.01)


def test_the_average_moves_by_its_share():
    learner = learner_on("cpu")
    before = learner.network.output_bias.detach().clone()
    learner.accumulate([BATCH])
    learner.update(1, 0.25)
    moved = learner.network.output_bias - before
    assert moved.abs().min() > 0
    torch.testing.assert_close(learner.average.output_bias, before + moved / 4)


@pytest.mark.parametrize("name", ["transformer", "deep", "bahdanau-gru", "luong-fed"])
@pytest.mark.parametrize("samples", [0, 5])
def test_a_step_can_be_captured(samples, name, monkeypatch):
    """The meta device holds no values, so a host read or a data-dependent shape raises."""
    # This kernel has no meta form. It is the one behind PyTorch's own capturable AdamW.
    monkeypatch.setattr(torch, "_fused_adamw_", lambda *_, **__: None)
    learner = learner_on("meta", samples, name, weight_decay=0.1, scheduled_sampling=0.5)
    before = [*learner.tensors().values(), *(w.grad for w in learner.network.parameters())]
    learner.accumulate([BATCH])
    learner.update(1, 0.5)
    after = [*learner.tensors().values(), *(w.grad for w in learner.network.parameters())]
    assert all(torch._C._is_alias_of(*pair) for pair in zip(before, after, strict=True))


@pytest.mark.parametrize("settings", [{}, {"optimiser": "adam"}, {"precision": "bfloat16"}])
@pytest.mark.parametrize("name", ["transformer", "pointer", "bahdanau", "deep-gru"])
@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_steps_lower_the_loss(device, name, settings):
    if not torch.get_device_module(device).is_available():
        pytest.skip(f"needs {device}")
    learner, losses = learner_on(device, name=name, adam_rate=0.03, **settings), []
    for _ in range(25):
        learner.accumulate([BATCH])
        learner.update(1, 1)
        losses.append(learner.take_totals()[0])
    assert losses[-1] < 0.75 * losses[0]


def test_scheduled_sampling_feeds_each_guess_one_place_later():
    network = random_network("luong")
    guesses = network.log_probs(BATCH.target, network.encode(BATCH.source)).argmax(-1)
    never, always = (with_own_predictions(network, BATCH, torch.tensor(p)) for p in (0.0, 1.0))
    assert torch.equal(never.target.ids, BATCH.target.ids)
    assert (always.target.ids[:, 0] == START).all()
    is_token = BATCH.target.segments[:, 1:] > 0
    assert torch.equal(always.target.ids[:, 1:][is_token], guesses[:, :-1][is_token])
