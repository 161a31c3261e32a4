import json
import os
import random

import pytest
from filelock import FileLock

import duolect

SMALL_TALK = {
    "Hello!": "Good morning to you.",
    "How are you?": "Very well, thank you.",
    "你好！": "你好，很高兴见到你。",
}
DRINKS = ["tea", "coffee", "milk", "juice"]


def small_talk():
    """The reply to "Which one?" follows only from an earlier turn."""
    rng = random.Random(0)
    for number in range(150):
        drink, (prompt, reply) = rng.choice(DRINKS), rng.choice(sorted(SMALL_TALK.items()))
        order = [
            f"Table {number} wants a drink.",
            f"We have {drink}.",
            "Which one?",
            f"The {drink}.",
        ]
        for texts in (order, [prompt, reply, f"This is table {number}.", "Welcome."]):
            roles = zip(["user", "assistant"] * 2, texts, strict=True)
            yield json.dumps({"messages": [{"role": r, "content": text} for r, text in roles]})


def stories():
    rng = random.Random(0)
    for _ in range(150):
        places = {}
        for number in range(1, 13):
            if number % 3:
                who = rng.choice(["Ada", "Boris", "Chen", "Dara"])
                places[who] = rng.choice(["attic", "cellar", "porch", "studio", "pantry"])
                yield f"{number} {who} {rng.choice(['ran', 'walked'])} to the {places[who]}."
            else:
                who = rng.choice(sorted(places))
                yield f"{number} Where is {who}?\t{places[who]}\t1"


def triples():
    for number in range(60):
        yield f"Player_{number}", "member_of", f"Team_{number % 6}"
        yield f"Player_{number}", "born", str(1950 + number % 17)
        yield (
            f"Player_{number}",
            "role",
            ["keeper", "runner", "thrower", "caller", "guard"][number % 5],
        )
    for number in range(6):
        yield f"Team_{number}", "based_in", f"Town_{number % 3}"
        yield f"Town_{number % 3}", "lies_on", f"River_{number % 3}"


def questions():
    value = {(subject, relation): end for subject, relation, end in triples()}
    for player in (f"Player_{number}" for number in range(50)):
        team, role = value[player, "member_of"], value[player, "role"]
        river = value[value[team, "based_in"], "lies_on"]
        yield f"Which side has {player} signed for?\t{team}"
        yield f"What is the birth year of {player}?\t{value[player, 'born']}"
        yield f"What water flows past the ground of {player}?\t{river}"
        yield f"Who is a {role} at {team}?\t{player}"


@pytest.fixture(scope="session")
def chat_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat-data")
    files = {
        "talk.jsonl": small_talk(),
        "stories.txt": stories(),
        "questions.tsv": questions(),
        "facts.tsv": map("\t".join, triples()),
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def bot_folder(tmp_path_factory, chat_data):
    """One bot that talks, remembers and reads a graph. Do not change it."""
    root = tmp_path_factory.getbasetemp()
    shared = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    with FileLock(shared / "bot.lock"):
        duolect.train_chat(
            [chat_data / name for name in ("talk.jsonl", "stories.txt", "questions.tsv")],
            knowledge=chat_data / "facts.tsv",
            out=shared / "bot",
            steps=150,
            device="cpu",
            settings={"width": 48, "dropout": 0, "batch_tokens": 256, "reasoning": 0.5},
        )
    return shared / "bot"


@pytest.fixture(scope="session")
def bot(bot_folder, chat_data):
    return duolect.load(bot_folder, knowledge=chat_data / "facts.tsv", device="cpu")


@pytest.fixture
def write(tmp_path):
    def written(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return written
