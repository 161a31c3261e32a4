import pytest
import torch
from support import START, random_examples, random_network, random_transformer
from torch.nn import functional

from duolect.models.batch import Batch
from duolect.training.loss import Loss


def gradient(network, value):
    return torch.cat([part.flatten() for part in torch.autograd.grad(value, network.parameters())])


def plain_loss(network, example, smoothing):
    batch = Batch.padded([example], START)
    logits = network.log_probs(batch.target, network.encode(batch.source))[0]
    loss = functional.cross_entropy(
        logits, batch.gold[0], label_smoothing=smoothing, reduction="sum"
    )
    return example.weight * loss


@pytest.mark.parametrize(
    ("name", "smoothing"), [("transformer", 0), ("transformer", 0.1), ("pointer", 0)]
)
def test_the_packed_loss_equals_weighted_cross_entropy_sentence_by_sentence(name, smoothing):
    network, examples = random_network(name), random_examples(5)
    batch = Batch.packed([examples[:3], examples[3:], []], (32, 32), START)
    found, _ = Loss(torch.ones(20), smoothing, samples=0)(network, batch)
    expected = sum(plain_loss(network, example, smoothing) for example in examples)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        gradient(network, found), gradient(network, expected), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("samples", [30, 80])  # fewer and more than the batch's gold tokens
def test_the_sampled_loss_estimates_the_full_one(samples):
    torch.manual_seed(0)
    network, counts = random_transformer(vocabulary=400), torch.rand(400) * 50 + 1
    batch = Batch.padded(random_examples(8, vocabulary=400), START)
    full = Loss(counts, 0.1, samples=0)(network, batch)[0]
    sampled = torch.stack([Loss(counts, 0.1, samples)(network, batch)[0] for _ in range(60)]).mean()
    assert sampled.item() == pytest.approx(full.item(), rel=0.05)
    assert torch.cosine_similarity(gradient(network, sampled), gradient(network, full), 0) > 0.95
