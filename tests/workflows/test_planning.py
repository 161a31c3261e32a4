from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from duolect.workflows.planning import Situation, plan_for


def planned(tokens=400_000, speed=17_000, device="cpu", **choices):
    situation = Situation(tokens // 16, tokens, 1.0, 8000, device, speed)
    return plan_for(situation, {name.replace("__", "."): value for name, value in choices.items()})


def test_more_time_buys_a_wider_model_until_the_corpus_is_the_limit():
    widths = [planned(training__minutes=minutes).model.width for minutes in (1, 20, 1e4, 1e5)]
    assert widths[0] < widths[1] <= widths[2] == widths[3]
    assert planned(10**8, training__minutes=1e4).model.width > widths[3]


def test_dropout_rises_with_the_passes_over_the_corpus():
    assert planned(training__epochs=1).model.dropout == 0
    assert planned(training__epochs=100).model.dropout == 0.3


def test_replies_get_a_deeper_decoder_and_more_against_memorising():
    usual = Situation(50_000, 800_000, 3.0, 8000, "cpu")
    translator, bot = (
        plan_for(replace(usual, is_open_ended=each), {"training.epochs": 10})
        for each in (False, True)
    )
    assert translator.model.decoder_layers < bot.model.decoder_layers > bot.model.encoder_layers
    assert bot.model.dropout > translator.model.dropout
    assert bot.training.weight_decay > translator.training.weight_decay


def test_a_long_budget_gives_a_chatbot_no_room_to_memorise():
    chat = Situation(50_000, 800_000, 1.0, 8000, "cpu", is_open_ended=True)
    assert plan_for(chat, {"training.epochs": 100}).model.width == 128


def test_the_users_choices_stand():
    config = planned(model__width=40, model__dropout=0.25, training__batch_tokens=99)
    assert (config.model.width, config.model.dropout, config.training.batch_tokens) == (
        40,
        0.25,
        99,
    )


@given(st.integers(20, 10**10), st.floats(1e2, 1e8), st.sampled_from(["cpu", "cuda", "mps"]))
def test_any_situation_gets_a_budget(tokens, speed, device):
    assert 1 <= planned(tokens, speed, device).training.minutes <= 30
