import json
import random

import pytest
from support import run

import duolect
from duolect import InputError
from duolect.dialogue import measures
from duolect.dialogue.script import Answer, Exchange, Fact
from duolect.dialogue.speaker import Speaker

NO_FACT = "I have no fact that answers that."


def replies(conversation, *turns):
    return [conversation.reply(text) for text in turns]


def test_it_talks_in_the_language_of_its_data(bot):
    found = bot.replies(["Hello!", "你好！", ""])
    assert [reply.text for reply in found] == ["Good morning to you.", "你好，很高兴见到你。", ""]


def test_earlier_turns_are_context(bot):
    talks = [
        ["Table 7 wants a drink.", f"We have {drink}.", "Which one?"] for drink in ("tea", "milk")
    ]
    assert [reply.text for reply in bot.replies(talks)] == ["The tea.", "The milk."]
    assert bot.conversation(talks[1][:2]).reply("Which one?") == "The milk."
    assert len({reply.text for reply in bot.replies(talks, context=0)}) == 1


@pytest.mark.parametrize("options", [{"beam": 4}, {"temperature": 2.0}])
def test_alternatives_differ_and_are_in_order_whatever_the_batch(bot, options):
    prompt = "Table 3 wants a drink."
    (reply,) = bot.replies([prompt], nbest=3, **options)
    ranked = [reply, *reply.alternatives]
    assert len({each.text for each in ranked}) == 3
    assert [each.score for each in ranked] == sorted((each.score for each in ranked), reverse=True)
    assert bot.replies(["Hello!", prompt], nbest=3, **options)[1].text == reply.text


def test_the_latest_statement_answers_also_with_new_names(bot):
    conversation = bot.conversation()
    said = ["Ada ran to the attic.", "Ada walked to the porch.", "Sam ran to the Garage."]
    assert replies(conversation, *said, "where is ada", "Where is Sam?") == [
        *["OK."] * 3,
        "porch",
        "Garage",
    ]
    assert said[1] in [fact.value for fact in conversation.respond("Where is Ada?").facts]
    assert conversation.reply("Where is Chen?") == NO_FACT
    conversation.reset()
    assert conversation.reply("Where is Ada?") == NO_FACT


@pytest.mark.parametrize("count", [100, 2_000])
def test_a_statement_is_found_however_long_ago_it_was_made(bot, count):
    rng, conversation = random.Random(0), bot.conversation()
    later = [
        f"{rng.choice(['Boris', 'Chen'])} ran to the {rng.choice(['attic', 'porch'])}."
        for _ in range(count)
    ]
    conversation.memory.add(["I live in Oslo.", "Ada ran to the cellar.", *later])
    assert replies(conversation, "Where is Ada?", "Where do I live?") == [
        "cellar",
        'You said: "I live in Oslo."',
    ]


@pytest.mark.parametrize(
    ("question", "answers", "hops"),
    [
        ("Which side has Player_55 signed for?", {"Team_1"}, 1),
        ("what water flows past the ground of player 56", {"River_2"}, 3),
        ("Who is a keeper at Team_1?", {"Player_25", "Player_55"}, 2),
        ("Which side has Nobody_Else signed for?", {NO_FACT}, 0),
        ("What is the birth year of Team_1?", {NO_FACT}, 0),
        ("What is the favourite food of Player_5?", {NO_FACT}, 0),
        ("Who is a keeper at Lost_Rovers?", {NO_FACT}, 0),
    ],
)
def test_it_answers_from_the_graph_or_not_at_all(bot, question, answers, hops):
    (reply,) = bot.replies([question], nbest=5)
    assert {reply.text, *(each.text for each in reply.alternatives)} == answers
    assert len(reply.facts) == hops


def test_new_facts_and_relations_need_no_training(bot, chat_data, write):
    added = write("added.tsv", "Zoë_Ek\tmember_of\tTeam_2\nZoë_Ek\tnickname\tFlash\n")
    conversation = bot.conversation(knowledge=[chat_data / "facts.tsv", added])
    reply = conversation.respond("Which side has Zoë Ek signed for?")
    assert reply.facts == (Fact("Zoë_Ek", "member_of", "Team_2"),)
    assert conversation.reply("What is her nickname?") == "Flash"


def test_a_lookup_of_the_users_own(bot):
    class Clock:
        def search(self, question):
            return [Fact("clock", "hour", "noon")] if "hour" in question else []

    conversation = bot.conversation(knowledge=Clock())
    assert replies(conversation, "What hour is it?", "When is Easter?") == ["noon", NO_FACT]


def test_evaluation(bot, write, tmp_path):
    rows = ["Who is a keeper at Team_1?\tPlayer_55", "Who is a keeper at Team_1?\tPlayer_25"]
    rows += ["Hello!\tGood morning to you.", "What is the birth year of Player_55?\t1800"]
    listed = write("listed.tsv", "Which side has Player_55 signed for?\tTeam_2|Team_1")
    assert duolect.evaluate(bot, listed).accuracy == 100
    found = duolect.evaluate(bot, write("test.tsv", "\n".join(rows)), report=tmp_path / "a.html")
    assert (found.accuracy, found.commonest_share, found.pairs) == (75, 50, 4)
    assert found.perplexity > found.character_perplexity > 1
    assert "Good" in (tmp_path / "a.html").read_text("utf-8")


def test_measures():
    assert measures.distinct_share(["a b a b", "A b!"], 2) == 50
    stories = [
        Exchange([], "Where?", "attic", facts=(Fact("a", "in", "attic"),)),
        Exchange([], "Where?", "porch"),
    ]
    assert measures.accuracy(["porch", "Porch."], stories) == 50


def test_the_command_remembers_only_in_a_named_file(bot_folder, tmp_path, write, capsys):
    turns = "Ada ran to the attic.\n/reset\n\nWhere is Ada?\n"
    done = run("chat", bot_folder, "--memory", "m.db", "--json", stdin=turns, cwd=tmp_path)
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == [
        "OK.",
        "",
        "",
        "attic",
    ]
    file = write("lines.txt", "Chen ran to the porch.\nWhere is Chen?\nWhere is Ada?\n")
    duolect.chat(bot_folder, file)
    assert capsys.readouterr().out.splitlines() == ["OK.", NO_FACT, NO_FACT]
    assert {path.name for path in tmp_path.iterdir()} == {"m.db", "lines.txt"}
    done = run("chat", bot_folder, "--memory", tmp_path / "m.db", "--list-memory", "--erase-memory")
    assert done.stdout.splitlines() == ["Ada ran to the attic."]
    duolect.chat(bot_folder, file, memory=tmp_path / "m.db")
    assert capsys.readouterr().out.splitlines() == ["OK.", "porch", NO_FACT]


def test_earlier_turns_are_not_remembered_twice(bot, tmp_path):
    earlier = ["Ada ran to the attic.", "OK."]
    bot.conversation(earlier, memory=tmp_path / "m.db").reply("Ada ran to the porch.")
    assert bot.conversation(earlier, memory=tmp_path / "m.db").reply("Where is Ada?") == "porch"


def test_a_reasoner_of_a_newer_version_is_refused(bot_folder, monkeypatch):
    monkeypatch.setattr("duolect.dialogue.reasoning._VERSION", 0)
    with pytest.raises(InputError, match="newer duolect"):
        duolect.load(bot_folder)


def test_bad_use_is_refused(bot, bot_folder, write):
    with pytest.raises(InputError, match="is a chatbot"):
        duolect.translate(bot_folder, write("a.txt", "Hello"))
    with pytest.raises(InputError, match="must end with"):
        bot.replies([[{"role": "assistant", "content": "Hi"}]])
    with pytest.raises(InputError, match="Did you mean nbest"):
        bot.conversation(n_best=2)


def test_a_reply_that_stutters_ranks_lower(bot_folder, monkeypatch):
    found = [Answer("I like tea tea.", -1.0), Answer("I like the theatre, 10 10.", -1.2)]
    monkeypatch.setattr(Speaker, "candidates", lambda *_: [found])
    assert duolect.load(bot_folder).conversation().reply("Hello!") == found[1].text
