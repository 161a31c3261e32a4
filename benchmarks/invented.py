"""Invented stories and graphs, of other kinds than the published sets that the defaults were
chosen on. Each function takes a `random.Random` and gives the lines of one story: statements,
and questions as (question, answer).
"""

import itertools
import re
from collections import Counter

PEOPLE = ["Ada", "Boris", "Chen", "Dara"]
ROOMS = ["attic", "cellar", "porch", "studio", "pantry", "library"]
THINGS = ["lamp", "violin", "ladder"]
MOVES = ["walked to", "ran to", "hurried to", "came back to"]
NUMBERS = ["none", "one", "two", "three"]
OPPOSITE = {"north": "south", "south": "north", "east": "west", "west": "east"}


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


def yes_no_or_maybe(rng):
    known = {}  # of each person: the answer for some rooms, and that for the others
    for _ in range(5):
        for who in rng.choices(PEOPLE, k=2):
            room, other = rng.sample(ROOMS, 2)
            line, *known[who] = rng.choice(
                [
                    (f"{rng.choice(MOVES)} the {room}", {room: "yes"}, "no"),
                    (f"is in the {room}", {room: "yes"}, "no"),
                    (f"is {rng.choice(['not', 'no longer'])} in the {room}", {room: "no"}, "maybe"),
                    (f"is in the {room} or the {other}", {room: "maybe", other: "maybe"}, "no"),
                ]
            )
            yield f"{who} {line}."
        answers, otherwise = known[who := rng.choice(sorted(known))]
        room = rng.choice([*answers, rng.choice(ROOMS)])
        yield f"Is {who} in the {room}?", answers.get(room, otherwise)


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


def giving(rng):
    """The latest gift that fits the question counts."""
    answers = {}
    for line in _household(rng, lambda *_: answers and rng.choice([*answers.items()]), gives=True):
        if isinstance(line, str) and (gift := re.match(r"(\w+) \w+ the (\w+) to (\w+)", line)):
            who, thing, other = gift.groups()
            answers[f"Who gave the {thing}?"] = answers[f"Who gave the {thing} to {other}?"] = who
            answers[f"Who got the {thing}?"] = answers[f"Whom did {who} give the {thing}?"] = other
            answers[f"What did {who} give to {other}?"] = thing
        yield line


def pronouns(rng):
    place = {}
    for _ in range(5):
        group = rng.sample(PEOPLE, rng.choice([1, 2]))
        for subject in (" and ".join(group), f"{rng.choice(['Then', 'After that'])} they"):
            place |= dict.fromkeys(group, room := rng.choice(ROOMS))
            yield f"{subject} {rng.choice(MOVES)} the {room}."
        asked = rng.choice(sorted(place))
        yield f"Where is {asked}?", place[asked]


def times(rng):
    """They are told out of order."""
    hours = ["last night", "at dawn", "at noon", "at dusk"]
    days = {who: rng.sample(ROOMS, 4) for who in PEOPLE[:3]}
    told = rng.sample([*itertools.product(days, range(4))], 12)
    for count, (who, hour) in enumerate(told, 1):
        move = f"{who} {rng.choice(MOVES)} the {days[who][hour]}"
        yield rng.choice([f"{move} {hours[hour]}.", f"{hours[hour].capitalize()} {move}."])
        questions = [
            (f"Where was {who} before the {days[who][hour]}?", days[who][hour - 1])
            for who, hour in told[:count]
            if (who, hour - 1) in told[:count]
        ]
        if questions and rng.random() < 0.6:
            yield rng.choice(questions)


def deduction(rng):
    plural = {"goose": "geese", "fox": "foxes", "deer": "deer", "owl": "owls"}
    fears = {kind: rng.choice([other for other in plural if other != kind]) for kind in plural}
    kinds = {who: rng.choice([*plural]) for who in rng.sample(PEOPLE, 4)}
    lines = [f"{plural[kind].title()} hide from {plural[fears[kind]]}." for kind in plural]
    yield from rng.sample(lines + [f"{who} is a {kind}." for who, kind in kinds.items()], 8)
    yield from ((f"What does {who.lower()} hide from?", fears[kinds[who]]) for who in PEOPLE)


def induction(rng):
    """Where animals of one kind differ, the one whose colour was told last counts."""
    *others, asked = rng.sample([*PEOPLE, "Emil"], 5)
    kinds = rng.choices(["finch", "newt", "mole", "carp"], k=4)
    colours = rng.choices(["red", "blue", "brown", "black"], k=4)
    kind = rng.choice(kinds)
    lines = [f"{who} is a {own}." for who, own in zip(others, kinds, strict=True)]
    told = [f"{who} is {own}." for who, own in zip(others, colours, strict=True)]
    yield from (lines := rng.sample([*lines, *told, f"{asked} is a {kind}."], 9))
    last = max(range(4), key=lambda each: (kinds[each] == kind, lines.index(told[each])))
    yield f"What colour is {asked}?", colours[last]


def positions(rng):
    """Names share words."""
    ways = {"over": 1j, "under": -1j, "to the left of": -1, "to the right of": 1}
    shapes = ["star", "green ring", "green cube", "white cube", "black cube", "grey cone"]
    middle, *ends = rng.sample(shapes, 3)
    place = dict(zip([middle, *ends], [0j, *rng.sample([*ways.values()], 2)], strict=True))
    for end in ends:
        one, other = rng.sample([end, middle], 2)
        way = next(way for way in ways if ways[way] == place[one] - place[other])
        yield f"The {one} is {way} the {other}."
    for way in rng.choices([*ways], k=8):
        one, other = rng.sample(ends, 2)
        is_so = ((place[one] - place[other]) / ways[way]).real > 0
        yield f"Is the {one} {way} the {other}?", "yes" if is_so else "no"


def sizes(rng):
    order = rng.sample(["crate", "jar", "jar of olives", "olive", "barrel", "trunk"], 6)
    forms = ["The {0} goes inside the {1}.", "The {1} is larger than the {0}."]
    far = []
    while not far:
        told = rng.choices([*itertools.combinations(order, 2)], k=rng.randint(4, 12))
        far = sorted({(a, d) for a, b in told for c, d in told if b == c}.difference(told))
    yield from (rng.choice(forms).format(*pair) for pair in told)
    for pair in rng.choices(far, k=5):
        form = rng.choice(["Does the {0} go in the {1}?", "Is the {1} larger than the {0}?"])
        yield rng.choice([(form.format(*pair), "yes"), (form.format(*pair[::-1]), "no")])


def neighbours(rng):
    way, (middle, *ends) = rng.choice([*OPPOSITE]), rng.sample(ROOMS, 3)
    sides = [*zip(ends, (way, OPPOSITE[way]), strict=True)]
    yield from (_bearing(rng, middle, way, end) for end, way in sides)
    end, way = rng.choice(sides)
    forms = [f"What is {way} of the {middle}?", f"What is the {middle} {OPPOSITE[way]} of?"]
    yield rng.choice(forms), end


def paths(rng):
    rooms, first = rng.sample(ROOMS, 6), rng.choice([*OPPOSITE])
    second = rng.choice([way for way in OPPOSITE if way != OPPOSITE[first]])
    ways = zip((0, 1, 0, 1, 2), [first, second, *rng.choices([*OPPOSITE], k=3)], strict=True)
    lines = [_bearing(rng, rooms[at], way, rooms[end]) for end, (at, way) in enumerate(ways, 1)]
    yield from rng.sample(lines, 5)
    yield f"How do you get from the {rooms[0]} to the {rooms[2]}?", f"{first[0]},{second[0]}"


def _bearing(rng, start, way, end):
    one, way, other = rng.choice([(end, way, start), (start, OPPOSITE[way], end)])
    return f"The {one} is {way} of the {other}."


def motives(rng):
    """An answer may be a word that the story has not yet used."""
    wants = {"cold": ("attic", "quilt"), "peckish": ("pantry", "pear"), "idle": ("porch", "kite")}
    moods, told = {who: rng.choice([*wants]) for who in PEOPLE}, Counter()
    for who in rng.sample(PEOPLE * 3, 12):
        mood, (room, thing) = moods[who], wants[moods[who]]
        line, question, answer = [
            (f"is {mood}", "Where will {} go?", room),
            (f"{rng.choice(MOVES)} the {room}", f"Why did {{}} go to the {room}?", mood),
            (f"took the {thing} there", f"Why did {{}} get the {thing}?", mood),
        ][told[who]]
        told[who] += 1
        yield from (f"{who} {line}.", (question.format(who.lower()), answer))


STORIES = [neighbours, giving, yes_no_or_maybe, counting, lists, pronouns, times, deduction]
STORIES += [induction, positions, sizes, paths, motives, three_facts]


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
