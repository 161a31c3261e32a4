import pytest
import torch
from support import ARCHITECTURES, START, random_examples, random_network

from duolect.decoding.stepper import NetworkStepper
from duolect.models.batch import Batch, Tokens

EXAMPLES = random_examples(6)


@pytest.fixture(params=ARCHITECTURES)
def network(request):
    with torch.no_grad():
        yield random_network(request.param)


def test_a_sentence_scores_the_same_alone_and_in_any_batch(network):
    alone = torch.cat([network.gold_log_probs(Batch.padded([e], START))[0] for e in EXAMPLES])
    batch = Batch.packed([[], *([example] for example in EXAMPLES)], (16, 24), START)
    found = network.gold_log_probs(batch)
    assert found.isfinite().all()
    torch.testing.assert_close(found[batch.target.segments > 0], alone, atol=1e-5, rtol=1e-5)


def test_cached_steps_equal_one_uncached_pass(network):
    example = EXAMPLES[0]
    stepper = NetworkStepper(network, Tokens.padded([example.source]), 1, len(example.target))
    steps = zip([START, *example.target], example.target, strict=False)
    cached = torch.stack([stepper.step(torch.tensor([last]))[0, gold] for last, gold in steps])
    torch.testing.assert_close(cached, network.gold_log_probs(Batch.padded([example], START))[0])


def test_the_chances_of_all_tokens_add_up_to_one(network):
    batch = Batch.padded(EXAMPLES, START)
    totals = network.log_probs(batch.target, network.encode(batch.source)).exp().sum(-1)
    torch.testing.assert_close(totals, torch.ones_like(totals))


def test_attention_covers_the_source_and_none_of_its_padding(network):
    if not network.has_attention:
        pytest.skip("no attention")
    batch = Batch.padded(EXAMPLES, START)
    on_source = (network.mean_attention(batch) * (batch.source.segments > 0)[:, None]).sum(-1)
    found = on_source[batch.target.segments > 0]
    torch.testing.assert_close(found, torch.ones_like(found))


@torch.no_grad()
def test_an_ensemble_gives_the_mean_probability():
    batch = Batch.padded(EXAMPLES, START)
    first, second, both = (
        random_network(name).gold_log_probs(batch).exp()
        for name in ("transformer", "bahdanau", "ensemble")
    )
    torch.testing.assert_close(both, (first + second) / 2)


@torch.no_grad()
def test_the_deep_encoder_is_a_plain_stack_over_the_reversed_source():
    network, source = random_network("deep"), EXAMPLES[0].source
    states, expected = network.source_embedding.weight[source[::-1]][None] * 8**0.5, []
    for layer in network.encoder.layers:
        plain = torch.nn.LSTM(8, 8, batch_first=True)
        with_bias, plain.weight_hh_l0.data = layer.rnn.parameters()
        plain.weight_ih_l0.data, plain.bias_ih_l0.data = with_bias[:, :-1], with_bias[:, -1].clone()
        plain.bias_hh_l0.zero_()
        states, final = plain(states)
        expected.append(torch.cat(final)[:, 0])
    (memory,) = network.encode(Tokens.packed([[source]], width=20))
    torch.testing.assert_close(memory[0], torch.stack(expected))
