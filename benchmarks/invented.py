"""Invented stories and graphs, of other kinds than the published sets that the defaults were
chosen on. Each function takes a `random.Random` and gives the lines of one story: statements,
and questions as (question, answer).
"""

import itertools

PEOPLE = ["Ada", "Boris", "Chen", "Dara"]
ROOMS = ["attic", "cellar", "porch", "studio", "pantry", "library"]
THINGS = ["lamp", "violin", "ladder"]
MOVES = ["walked to", "ran to", "hurried to", "came back to"]
NUMBERS = ["none", "one", "two", "three"]


def _household(rng, ask, questions=5, gives=False):
    """People move, take things and leave them. `ask` sees the state, and may give a question."""
    place, holder, visited = {}, {}, {thing: [] for thing in THINGS}
    while questions:
        who, thing, room = rng.choice(PEOPLE), rng.choice(THINGS), rng.choice(ROOMS)
        if rng.random() < 0.5 or who not in place:
            if place.get(who) == room:
                continue
            place[who] = room
            yield f"{who} {rng.choice(MOVES)} the {room}."
        elif holder.get(thing) == who:
            other = rng.choice([each for each in PEOPLE if each != who])
            del holder[thing]
            if gives and place.get(other) == place[who]:
                holder[thing] = other
                yield f"{who} {rng.choice(['handed', 'lent'])} the {thing} to {other}."
            else:
                yield f"{who} {rng.choice(['put down', 'left'])} the {thing}."
        elif thing not in holder and visited[thing][-1:] in ([], [place[who]]):
            holder[thing] = who
            yield f"{who} {rng.choice(['picked up', 'took'])} the {thing}."
        else:
            continue
        for held, by in holder.items():
            visited[held] += [place[by]] * (visited[held][-1:] != [place[by]])
        if rng.random() < 0.4 and (question := ask(place, holder, visited)):
            questions -= 1
            yield question


def yes_or_no(rng):
    def ask(place, holder, visited):
        who = rng.choice(sorted(place))
        room = rng.choice([place[who], rng.choice(ROOMS)])
        return f"Is {who} in the {room}?", "yes" if room == place[who] else "no"

    return _household(rng, ask)


def counting(rng):
    def ask(place, holder, visited):
        who = rng.choice(sorted(place))
        count = list(holder.values()).count(who)
        return holder and (f"How many things does {who} hold?", NUMBERS[count])

    return _household(rng, ask, gives=True)


def lists(rng):
    def ask(place, holder, visited):
        who = rng.choice(sorted(place))
        held = ",".join(thing for thing, by in holder.items() if by == who)
        return holder and (f"What does {who} hold?", held or "nothing")

    return _household(rng, ask)


def three_facts(rng):
    def ask(place, holder, visited):
        rooms = visited[thing := rng.choice(THINGS)]
        return rooms[1:] and (f"Where was the {thing} before the {rooms[-1]}?", rooms[-2])

    return _household(rng, ask)


def pronouns(rng):
    place = {}
    for _ in range(5):
        who = rng.choice(PEOPLE)
        for subject in (who, f"{rng.choice(['Then', 'Later'])} they"):
            place[who] = rng.choice(ROOMS)
            yield f"{subject} {rng.choice(MOVES)} the {place[who]}."
        asked = rng.choice(sorted(place))
        yield f"Where is {asked}?", place[asked]


def induction(rng):
    kinds, colours = ["finch", "newt", "mole", "carp"], ["red", "blue", "brown", "black"]
    *others, asked = rng.sample([*PEOPLE, "Emil"], 5)
    seen = list(zip(others, rng.sample(kinds, 4), rng.choices(colours, k=4), strict=True))
    _, kind, colour = rng.choice(seen)
    lines = [line for who, k, c in seen for line in (f"{who} is a {k}.", f"{who} is {c}.")]
    yield from rng.sample([*lines, f"{asked} is a {kind}."], 9)
    yield f"What colour is {asked}?", colour


def sizes(rng):
    order = rng.sample(["crate", "jar", "barrel", "trunk", "thimble"], 5)
    forms = ["The {0} is smaller than the {1}.", "The {1} is larger than the {0}."]
    yield from (rng.choice(forms).format(*p) for p in rng.sample([*itertools.pairwise(order)], 4))
    for _ in range(5):
        first = rng.randrange(4)
        small, large = order[first], order[min(4, first + rng.choice([1, 2]))]
        one, other, answer = rng.choice([(small, large, "yes"), (large, small, "no")])
        yield f"Is the {one} smaller than the {other}?", answer


def paths(rng):
    opposite = {"north": "south", "south": "north", "east": "west", "west": "east"}
    rooms = rng.sample(ROOMS, 6)
    first = rng.choice(sorted(opposite))
    second = rng.choice([way for way in sorted(opposite) if way != opposite[first]])
    ways = [first, second, *rng.choices(sorted(opposite), k=3)]
    lines = [
        rng.choice(
            [
                f"The {rooms[end]} is {way} of the {rooms[start]}.",
                f"The {rooms[start]} is {opposite[way]} of the {rooms[end]}.",
            ]
        )
        for way, start, end in zip(ways, (0, 1, 0, 1, 2), range(1, 6), strict=True)
    ]
    yield from rng.sample(lines, 5)
    yield f"How do you get from the {rooms[0]} to the {rooms[2]}?", f"{first[0]},{second[0]}"


STORIES = [yes_or_no, counting, lists, three_facts, pronouns, induction, sizes, paths]


def story_file(kind, rng, questions):
    """In the format of bAbI."""
    lines = []
    while questions > 0:
        for number, line in enumerate(kind(rng), 1):
            lines.append(f"{number} " + (line if isinstance(line, str) else "\t".join(line)))
            questions -= not isinstance(line, str)
    return "\n".join(lines) + "\n"


def family(rng, couples=150):
    """Triples of three generations. No relation has its inverse listed."""
    people = iter(f"person_{number}" for number in rng.sample(range(10**5), 8 * couples))
    triples, children = [], [(next(people), next(people)) for _ in range(couples)]
    for _ in range(3):
        parents, children = children, []
        for one, other in parents:
            child, partner = next(people), next(people)
            triples += [(one, "spouse", other), (other, "spouse", one), (one, "child", child)]
            children.append((child, partner))
    for person in dict.fromkeys(name for head, _, tail in triples for name in (head, tail)):
        triples += [(person, kind, f"{kind}_{rng.randrange(12)}") for kind in ("town", "trade")]
    return triples


def family_questions(rng, triples, count):
    """One to three hops, each worded in several ways and in either order."""
    ends = {(head, relation): tail for head, relation, tail in triples}
    ends |= {(tail, "parent"): head for head, relation, tail in triples if relation == "child"}
    nouns = {
        "spouse": ["spouse", "partner", "other half"],
        "child": ["child", "kid", "offspring"],
        "parent": ["parent", "elder"],
        "town": ["town", "home", "place of residence"],
        "trade": ["trade", "job", "line of work"],
    }
    people = [head for head, _, _ in triples]
    while count:
        phrase = answer = rng.choice(people)
        path = [*rng.choices(list(nouns)[:3], k=rng.randrange(3)), rng.choice(list(nouns))]
        possessives = rng.randint(0, len(path))
        for hop, relation in enumerate(path):
            noun, answer = rng.choice(nouns[relation]), ends.get((answer, relation))
            phrase = f"{phrase}'s {noun}" if hop < possessives else f"the {noun} of {phrase}"
        if answer:
            count -= 1
            yield f"{rng.choice(['What is', 'Name', 'Tell me'])} {phrase}?", answer
