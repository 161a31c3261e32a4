"""What arrives whole, and at what cost: plain text, glossaries, placeholders, tags and numbers.

The models translate German to English. Terms and the true places of tags come from aligning the
words of the held-out pairs with IBM model 2, which knows nothing of the model.
"""

import random
import re
import time
from collections import Counter, defaultdict

from harness import TASKS, Bench, show

import duolect
from duolect.corpus.alignment import agreed_links
from duolect.translation.markup import DOUBTFUL, Tag

WORD = re.compile(r"&\w+;|\w+(?:-\w+)*|\S")
RARE = 100  # times in training; commoner words are no terms
CASES = 300  # sentences that get a substitute or a tag


class HeldOut:
    def __init__(self, bench, task, part, most):
        train = [bench.lines(task.train, side)[:15_000] for side in (task.source, task.target)]
        prefix = getattr(task, part)
        self.sources, self.references = (
            bench.lines(prefix, side)[:most] for side in (task.source, task.target)
        )
        words = [
            [WORD.findall(text.lower()) for text in own + more]
            for own, more in zip((self.sources, self.references), train, strict=True)
        ]
        numbers = defaultdict(lambda: len(numbers))
        links = list(agreed_links(*([[numbers[w] for w in s] for s in side] for side in words)))
        counts = Counter(word for sentence in words[0] for word in sentence)
        linked = Counter(
            (source[i], target[j])
            for source, target, own in zip(*words, links, strict=True)
            for i, j in own
        )
        # A link counts if it is that word's usual one.
        self.lexicon = {
            s: t for (s, t), n in linked.items() if n > max(1, counts[s] / 2) and s.isalpha()
        }
        self.rare = {word for word in self.lexicon if counts[word] < RARE}

    def anchors(self, source, translation):
        """The words, as matches, that stand once in `source` and once in `translation`."""
        ours, theirs = (list(WORD.finditer(text)) for text in (source, translation))
        for word in ours:
            twins = [each for each in ours if each[0].lower() == word[0].lower()]
            found = [
                each for each in theirs if each[0].lower() == self.lexicon.get(word[0].lower())
            ]
            if len(twins) == len(found) == 1:
                yield word, found[0]

    def terms(self):
        """Rare words that every reference translates alike."""
        met, missed = {}, set()
        for source, reference in zip(self.sources, self.references, strict=True):
            own = {word[0]: other[0] for word, other in self.anchors(source, reference)}
            met |= {word: other.lower() for word, other in own.items() if word.lower() in self.rare}
            missed |= {word.lower() for word in WORD.findall(source) if word not in own}
        return {word: other for word, other in met.items() if word.lower() not in missed}


def bleu(outputs, references):
    references = [text.replace("&apos;", "'").replace("&quot;", '"') for text in references]
    return duolect.score(outputs, references).bleu


def spliced(text, word, new):
    return text[: word.start()] + new + text[word.end() :]


def plain_text(model, data):
    route, results = model.route(), []
    for texts, raw in ((route.normalise_sources(data.sources), True), (data.sources, False)):
        start = time.perf_counter()
        results += [model.translate(texts, raw=raw), time.perf_counter() - start]
    bare, bare_seconds, outputs, seconds = results
    show(
        "Plain text, BLEU",
        f"{bleu(bare, data.references):.2f}",
        f"{bleu(outputs, data.references):.2f}",
    )
    show("Plain text, seconds", f"{bare_seconds:.2f}", f"{seconds:.2f}")
    return outputs


def glossary(model, data, plain, terms):
    """Each reference has the terms of its source."""
    outputs = model.translate(data.sources, glossary=terms)

    def present(texts):
        found = [
            terms[word] in WORD.findall(text.lower())
            for source, text in zip(data.sources, texts, strict=True)
            for word in WORD.findall(source)
            if word in terms
        ]
        return 100 * sum(found) / len(found)

    show(f"Glossary of {len(terms)}: terms present, %", present(plain), present(outputs))
    show("Glossary: BLEU", bleu(plain, data.references), bleu(outputs, data.references))


def substitutes(model, data, plain):
    """A rare word becomes something that no model has seen, in the reference too."""
    rng, cases = random.Random(0), []
    for source, reference, output in zip(data.sources, data.references, plain, strict=True):
        if rare := [
            each for each in data.anchors(source, reference) if each[0][0].lower() in data.rare
        ]:
            cases.append((source, reference, output, *rng.choice(rare)))
    cases = cases[:CASES]
    usual = bleu([case[2] for case in cases], [case[1] for case in cases])
    for name, new in (("Placeholder", "{name}"), ("Name", "Kzywiak"), ("Number", "48213")):
        sources = [spliced(source, word, new) for source, _, _, word, _ in cases]
        references = [spliced(reference, word, new) for _, reference, _, _, word in cases]
        both = model.translate(sources, raw=True), model.translate(sources)
        kept = (100 * sum(text.count(new) == 1 for text in each) / len(cases) for each in both)
        show(f"{name} in {len(cases)} sentences: kept, %", *kept)
        show(
            f"{name}: BLEU ({usual:.1f} with the word)", *(bleu(each, references) for each in both)
        )
    outputs = [
        model.translate(source, glossary={word[0]: "kzywiak"}).replace("Kzywiak", "kzywiak")
        for source, _, _, word, _ in cases
    ]
    references = [spliced(reference, word, "kzywiak") for _, reference, _, _, word in cases]
    show(f"Unseen term: BLEU ({usual:.1f} with the word)", "", bleu(outputs, references))
    show(
        "Unseen term: present, %", "", 100 * sum("kzywiak" in each for each in outputs) / len(cases)
    )


def tags(model, data, plain):
    """A tag is right if it has the translation of each anchor within it, and of no other."""
    rng = random.Random(0)
    sources = data.sources[:CASES]
    for name, width in (("one word", 0), ("a phrase", 2)):
        segments, truths = [], []
        for source, output in zip(sources, plain, strict=False):
            anchors = list(data.anchors(source, output))
            if len(anchors) <= width:
                continue
            first = rng.randrange(len(anchors) - width)
            inside = anchors[first : first + width + 1]
            start, end = inside[0][0].start(), inside[-1][0].end()
            low, high = min(t.start() for _, t in inside), max(t.end() for _, t in inside)
            if sum(low <= t.start() < high for _, t in anchors) == len(inside):
                pair = Tag("open", 1), source[start:end], Tag("close", 1)
                segments.append((source[:start], *pair, source[end:]))
                truths.append((output[low:high], {t[0] for _, t in anchors}))
        right = exact = 0
        for found, (truth, anchors) in zip(model.translate_marked(segments), truths, strict=True):
            inner = found.parts[found.parts.index(Tag("open", 1)) + 1]
            exact += inner == truth
            right += anchors & set(WORD.findall(str(inner))) == anchors & set(WORD.findall(truth))
        show(f"Tag around {name}, {len(truths)} times: right, %", "", 100 * right / len(truths))
        show(f"Tag around {name}: exact, %", "", 100 * exact / len(truths))


def confidence(model, data):
    found = list(model.translations(data.sources, words=True))
    for name, is_doubtful in (("sure", False), ("doubtful", True)):
        own = [n for n, each in enumerate(found) if (each.confidence < DOUBTFUL) == is_doubtful]
        score = bleu([found[n].text for n in own], [data.references[n] for n in own])
        show(f"BLEU of the {len(own)} {name} sentences", "", score)
        words = [
            each.text[word.start : word.end].lower() in WORD.findall(reference.lower())
            for each, reference in zip(found, data.references, strict=True)
            for word in each.words
            if (word.confidence < DOUBTFUL) == is_doubtful
        ]
        show(
            f"Of {len(words):,} {name} words, in the reference, %",
            "",
            100 * sum(words) / len(words),
        )


def main():
    bench = Bench(__doc__, models=["de-en"], task="multi30k-de", part="test", most=1_100)
    options = bench.options
    data = HeldOut(bench, TASKS[options.task], options.part, options.most)
    for path in options.models:
        model = duolect.load(path, device=options.device, threads=options.threads)
        show(path, "Without", "With")
        plain = plain_text(model, data)
        glossary(model, data, plain, data.terms())
        substitutes(model, data, plain)
        tags(model, data, plain)
        confidence(model, data)


if __name__ == "__main__":
    main()
