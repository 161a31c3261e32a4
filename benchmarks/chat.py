"""Chatbots with default settings: memory, graphs, context, dullness, grounding and speed.

python benchmarks/chat.py --parts stories graphs
"""

import random
import statistics
import time
import zlib
from itertools import repeat

import invented
from harness import Bench, show

import duolect
from duolect.dialogue import measures
from duolect.dialogue.testing import ChatTest
from duolect.files import read_lines

ALL = ["stories", "invented", "graphs", "context", "dullness", "search", "grounding", "speed"]
bench = Bench(__doc__, parts=ALL, minutes=0.0, only=[""])
data, work = bench.data / "dialogue", bench.work


def wanted(name):
    return any(part in name for part in bench.options.only)


def trained(name, *arguments, minutes=10):
    budget = "--minutes", bench.options.minutes or minutes
    return bench.duolect("train-chat", *arguments, *budget, "--out", work / name)


def loaded(name, **options):
    where = {"device": bench.options.device, "threads": bench.options.threads}
    return duolect.load(work / name, **where, **options)


def written(name, rows):
    (work / name).write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return work / name


def show_accuracy(name, train, test, *knowledge):
    if wanted(name):
        run = trained(name, train, *knowledge)
        found = bench.duolect("evaluate", work / name, test, *knowledge)
        show(name, found["accuracy"], found["pairs"], run["seconds"])


def stories():
    show("bAbI", "Accuracy", "Questions", "Seconds to train")
    for task, size in (("qa1", "en-10k"), ("qa2", "en-10k"), ("qa3", "en")):
        train = next((data / "babi-qa" / size).glob(f"{task}_*train*"))
        show_accuracy(task, train, next((data / "babi-qa/en-10k").glob(f"{task}_*test*")))


def invented_stories():
    show("Invented stories", "Accuracy", "Questions", "Seconds to train")
    for kind in invented.STORIES:
        files = [work / f"{kind.__name__}-{part}.txt" for part in ("train", "test")]
        for seed, (path, questions) in enumerate(zip(files, (10_000, 1_000), strict=True)):
            path.write_text(invented.story_file(kind, random.Random(seed), questions))
        show_accuracy(kind.__name__, *files)


def show_graph(name, rows, graph):
    """One question in five is tested, chosen by its text. Training sees one answer on each line,
    and no path. In the test, any answer that the data lists for the question is right.
    """
    train, test = [], []
    for question, answer, *rest in rows:
        is_tested = zlib.crc32(question.encode()) % 5 == 0
        (test if is_tested else train).append([question, answer, *rest[: 2 * is_tested]])
    files = written(f"{name}-train.tsv", train), written(f"{name}.tsv", test)
    show_accuracy(name, *files, "--knowledge", graph)


def graphs():
    show("Graph", "Accuracy", "Questions", "Seconds to train")
    for name in ("WC-P1", "WC-P2", "WC-C"):
        lines = read_lines(next((data / "wc2014").glob(f"{name}.txt*")))
        show_graph(name, [line.split("\t") for line in lines], data / "wc2014/WC2014.txt")
    triples = invented.family(rng := random.Random(0))
    questions = invented.family_questions(rng, triples, 4_000)
    show_graph("family", questions, written("family-facts.tsv", triples))


def context():
    show("DailyDialog", "Perplexity", "By character", "Epochs")
    runs = {"context": [], "none": ["--context", 0], "lstm": ["--preset", "chat-lstm"]}
    for name in filter(wanted, runs):
        corpus = data / "dailydialog"
        run = trained(f"dd-{name}", corpus, "--valid", corpus, *runs[name], minutes=20)
        by_token, by_character = ChatTest(loaded(f"dd-{name}"), corpus).perplexities()
        show(name, f"{by_token:.2f}", f"{by_character:.3f}", run["epochs"])


def talker(**options):
    trained("talker", data / "cornell", data / "dailydialog")
    return loaded("talker", **options)


def dullness():
    prompts, bot = list(read_lines(data / "deepqa-prompts.txt")), talker()
    show("Search", "Commonest reply", "Distinct-2")
    for name, options in (("beam 5", {"beam": 5, "specificity": 0}), ("default", {})):
        replies = [reply.text for reply in bot.replies(prompts, **options)]
        show(name, measures.commonest_share(replies), measures.distinct_share(replies, 2))
    for number in random.Random(0).sample(range(len(prompts)), 20):
        show(prompts[number], replies[number])


def search():
    """On validation dialogues, by which the default was chosen."""
    test = ChatTest(talker(), next((data / "dailydialog").glob("*validation*")))
    test.exchanges = test.exchanges[::18]
    references = [each.reply for each in test.exchanges]
    show("Search", "chrF", "Distinct-2", "Commonest reply", "Words")
    beams = [{"beam": beam, "specificity": weight} for beam, weight in ((1, 0), (5, 0), (5, 0.5))]
    samples = [{"temperature": 0.7, "specificity": weight} for weight in (0, 1)]
    for options in (*beams, *samples, {}):
        replies = test.replies(**options)
        shares = measures.distinct_share(replies, 2), measures.commonest_share(replies)
        words = statistics.fmean(len(reply.split()) for reply in replies)
        chrf = duolect.score(replies, references).chrf
        show(options or "default", chrf, *shares, words)


def grounding():
    """KdConv's travel domain has no training file here, so its validation dialogues serve."""
    corpus, graph = data / "kdconv", next((data / "kdconv").glob("kb_travel*"))
    trained("kd-with", corpus, "--knowledge", graph, minutes=1)
    trained("kd-without", corpus, minutes=1)
    informed = loaded("kd-with", knowledge=graph)
    show("KdConv", "Entity F1", "BLEU")
    for name, bot in (("with knowledge", informed), ("without", loaded("kd-without"))):
        test = ChatTest(bot, corpus)
        replies, references = test.replies(), [each.reply for each in test.exchanges]
        f1 = measures.entity_f1(replies, references, repeat(informed.knowledge.graph))
        show(name, f1, duolect.score(replies, references).bleu)


def speed():
    """The football graph, with invented players to make a million triples."""
    rng = random.Random(0)
    triples = [line.split("\t") for line in read_lines(data / "wc2014/WC2014.txt")]
    values = {
        relation: [t for _, r, t in triples if r == relation] for _, relation, _ in triples[:500]
    }
    kinds = ["plays_in_club", "plays_for_country", "plays_position", "is_aged", "wears_number"]
    players = [f"Player{number}_NAME{rng.randrange(999)}" for number in range(200_000)]
    triples += [(name, kind, rng.choice(values[kind])) for name in players for kind in kinds]
    graph = written("million.tsv", triples)
    show("Bot", "Seconds to load", "Median ms", "Slowest ms")
    small_talk = ["How are you today?", "I like cooking.", "Do you have a dog?", "Good night!"]
    for name in ("WC-P1", "WC-P2", "WC-C", "talker"):
        if (work / name).is_dir():
            tested = work / f"{name}.tsv"
            prompts = (
                [line.split("\t")[0] for line in read_lines(tested)] if tested.exists() else []
            )
            show(name, *timed(name, graph, prompts[:40] or small_talk * 5))


def timed(name, graph, prompts):
    began = time.perf_counter()
    conversation = loaded(name, knowledge=graph).conversation()
    loading, times = time.perf_counter() - began, []
    for prompt in prompts:
        began = time.perf_counter()
        conversation.reply(prompt)
        times.append(1000 * (time.perf_counter() - began))
    return loading, statistics.median(times), max(times)


for part in bench.options.parts:
    {**globals(), "invented": invented_stories}[part]()
