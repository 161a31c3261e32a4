import pytest
from support import real_data

import duolect
from duolect import InputError

LINES = [
    f"What is number {number}?\tIt is a number, {'odd' if number % 2 else 'even'}."
    for number in range(40)
]


@pytest.fixture
def train_chat(tmp_path, write):
    def quick(lines=LINES, out="bot", file="data.tsv", settings=(), **options):
        small = {"width": 16, "batch_tokens": 128, "validations": 1, **dict(settings)}
        data = write(file, "\n".join(lines))
        defaults = {"steps": 2, "device": "cpu", "settings": small}
        return duolect.train_chat(data, out=tmp_path / out, **defaults | options)

    return quick


def test_filters_count_what_they_drop(train_chat, write):
    lines = [*LINES, "Why?\t" + "it is " * 9, "Who?\tZed", "torn"]
    valid = write("valid.tsv", LINES[0])
    record = train_chat(lines, valid=valid, settings={"max_words": 9, "min_word_count": 2}).record
    assert record.dropped == {"too long": 1, "rare word": 1, "malformed row": 1, "overlap": 1}
    assert (record.pairs, record.valid_pairs) == (39, 1)


def test_a_finished_run_is_left_alone_until_its_knowledge_changes(train_chat, write):
    facts = write("facts.tsv", "a\tlikes\tb\n")
    assert train_chat(knowledge=facts).resumed_from_step == 0
    assert train_chat(knowledge=facts).resumed_from_step == 2
    with pytest.raises(InputError, match=r"facts\.tsv has changed"):
        train_chat(knowledge=write("facts.tsv", "a\tlikes\tc\n"))


@pytest.mark.parametrize("attention", ["none", "luong"])
def test_the_lstm_preset(train_chat, attention):
    bot = train_chat(preset="chat-lstm", settings={"attention": attention})
    assert duolect.info(bot.path).architecture == "recurrent"
    assert "<unk>" not in bot.conversation(["Hello", "Hi"]).reply("What is an unseen word?")


def test_pretrained_vectors_can_be_used(train_chat):
    vectors = {"source_vectors": real_data("dialogue/vectors/test_glove.txt"), "width": 50}
    assert train_chat(preset="chat-lstm", settings=vectors).record.steps == 2


def test_only_a_transformer_with_one_vocabulary_has_a_pointer(train_chat):
    assert train_chat().record.settings["model"]["pointer"]
    assert not train_chat(out="b", settings={"kind": "words"}).record.settings["model"]["pointer"]
    with pytest.raises(InputError, match="one vocabulary"):
        train_chat(out="c", settings={"kind": "words", "pointer": True})


def test_a_reply_takes_up_a_name_that_no_reply_in_training_had(train_chat):
    def opening(name):
        return [f"I am {name}.", "Hello.", "Greet me."]

    names = [chr(0x4E00 + number) for number in range(200)]
    talks = [[*opening(name), f"Hello, {name}."] for name in names[:190]]
    talks += [[f"Have you met {name}?", "Not yet."] for name in names]
    lines = [line for talk in talks for line in (*talk, "")]
    bot = train_chat(lines, file="talk.txt", steps=250, settings={"width": 32, "batch_tokens": 256})
    found = bot.replies(map(opening, names[190:]), beam=1)
    assert [reply.text for reply in found] == [f"Hello, {name}." for name in names[190:]]


def test_too_little_is_refused(train_chat):
    with pytest.raises(InputError, match="at least 10"):
        train_chat(LINES[:3])


def test_a_fact_is_put_into_a_sentence(train_chat, write):
    rows = [(f"Shop{number}", "phone", f"555-{number:03}") for number in range(60)]
    facts = write("facts.tsv", "\n".join(map("\t".join, rows)))
    lines = [f"How do I reach {shop}?\tCall {phone} today." for shop, _, phone in rows[:50]]
    lines += [f"I like {shop}.\tSo do I." for shop, _, _ in rows[:50]]
    bot = train_chat(lines, knowledge=facts, steps=80, settings={"width": 32, "reasoning": 0.3})
    found = bot.replies(["How do I reach Shop57?", "I like Shop57."])
    assert [reply.text for reply in found] == ["Call 555-057 today.", "So do I."]


def test_tuning_keeps_the_reasoners(bot_folder, tmp_path, write):
    data = write("more.tsv", "\n".join(LINES))
    bot = duolect.train_chat(data, from_model=bot_folder, out=tmp_path / "tuned", steps=2)
    assert bot.conversation().reply("Ada ran to the attic. Where is Ada?") == "attic"


def test_replay_keeps_old_conversations_in_mind(train_chat, bot_folder, chat_data):
    def greeting(out, **options):
        bot = train_chat(out=out, from_model=bot_folder, steps=100, settings=settings, **options)
        return bot.conversation().reply("How are you?")

    settings = {"width": 48, "reasoning": 0}
    assert greeting("forgetful") != "Very well, thank you."
    assert greeting("mindful", replay=chat_data / "talk.jsonl") == "Very well, thank you."
    with pytest.raises(InputError, match="Name that model with --from"):
        train_chat(replay=chat_data / "talk.jsonl")


def test_a_word_model_pays_for_each_letter_of_an_unknown_word(train_chat, write):
    bot = train_chat(preset="chat-lstm")
    tests = (write("test.tsv", f"Well?\tIt is a {word}.") for word in ("zq", "zqzqzqzqzq"))
    short, long = (duolect.evaluate(bot.path, path) for path in tests)
    assert short.perplexity == long.perplexity
    assert long.character_perplexity > short.character_perplexity
