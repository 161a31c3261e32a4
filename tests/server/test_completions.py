"""Chat, as OpenAI's client uses it."""

import openai
import pytest

import duolect


def client_of(served, key="any"):
    return openai.OpenAI(base_url=f"{served.url}/v1", api_key=key, max_retries=0)


def asking(text):
    return [{"role": "user", "content": text}]


def test_a_conversation_goes_through_and_streams_the_same_text(serve, parrot):
    chat = client_of(serve(parrot)).chat.completions
    messages = [
        {"role": "system", "content": "Be brief."},
        *asking("Hello"),
        {"role": "assistant", "content": "Hi"},
        *asking([{"type": "text", "text": "two  words 你好"}]),
    ]
    whole = chat.create(model="built-in-name", messages=messages)
    assert (whole.model, whole.choices[0].finish_reason) == ("parrot", "stop")
    assert whole.choices[0].message.content == "3: two  words 你好"
    assert (whole.usage.prompt_tokens, whole.usage.total_tokens) == (6, 11)
    with chat.stream(model="parrot", messages=messages) as stream:
        assert stream.get_final_completion().choices[0].message.content == "3: two  words 你好"
    *chunks, last = chat.create(
        model="parrot", messages=messages, stream=True, stream_options={"include_usage": True}
    )
    assert [chunk.choices[0].finish_reason for chunk in chunks] == [None] * 6 + ["stop"]
    assert (last.choices, last.usage) == ([], whole.usage)


def test_options_cut_and_sample(serve, parrot):
    def choices(**options):
        return chat.create(model="parrot", messages=asking("a b; c"), **options).choices

    chat = client_of(serve(parrot)).chat.completions
    cut = [*choices(stop=[";"], n=2), *choices(max_completion_tokens=2, temperature=0)]
    assert [(each.message.content, each.finish_reason) for each in cut] == [
        ("1: a b", "stop"),
        ("1: a b", "stop"),
        ("1: a", "length"),
    ]
    assert parrot.options["temperature"] is None
    choices(temperature=0.5, top_p=0.9, seed=7)
    assert parrot.options == {"nbest": 1, "temperature": 0.5, "top_p": 0.9, "seed": 7}


def test_models_are_listed_and_errors_have_their_classes(serve, parrot, shouter):
    served = serve(shouter, parrot, type(parrot)("folder/parrot"), api_key="sesame")
    client = client_of(served, "sesame")
    assert [model.id for model in client.models.list()] == ["parrot", "parrot-3"]
    assert client.models.retrieve("parrot").owned_by == "duolect"
    assert len(served.get("/languages").json()) == 2
    with pytest.raises(openai.AuthenticationError):
        client_of(served, "wrong").models.list()
    with pytest.raises(openai.NotFoundError, match="parrot, parrot-3"):
        client.chat.completions.create(model="other", messages=asking("a"))
    picture = [{"type": "image_url", "image_url": {"url": "data:,"}}]
    for messages in (
        [],
        [{"role": "system", "content": "a"}],
        asking(picture),
        asking("a" * 20_000),
    ):
        with pytest.raises(openai.BadRequestError, match="message"):
            client.chat.completions.create(model="parrot", messages=messages)


def test_a_trained_bot_answers_as_it_does_in_python(serve, tmp_path):
    data = tmp_path / "talk.tsv"
    data.write_text("".join(f"How is number {n}?\tNumber {n} is fine.\n" for n in range(20)))
    bot = duolect.train_chat(data, out=tmp_path / "bot", steps=4, settings={"width": 16})
    facts = tmp_path / "facts.tsv"
    facts.write_text("France\tcapital\tParis\nItaly\tcapital\tRome\n")
    served = serve(bot.path, knowledge=[facts])
    informed = duolect.load(bot.path, knowledge=[facts])
    for text in ("How is number 3?", "What is the capital of France?"):
        answer = client_of(served).chat.completions.create(model="bot", messages=asking(text))
        assert answer.choices[0].message.content == informed.conversation().reply(text)
    assert "Paris" in answer.choices[0].message.content
    assert served.get("/languages").json() == []
    assert served.get("/frontend/settings").json()["chat"]
    assert served.translate("a").status_code == 400


def test_chatbots_with_one_name_are_all_served(serve, parrot):
    client = serve(*map(type(parrot), ["bot-3", "bot", "bot"]))
    assert len({card["id"] for card in client.get("/v1/models").json()["data"]}) == 3
