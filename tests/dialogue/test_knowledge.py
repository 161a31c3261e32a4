import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect import InputError
from duolect.dialogue.knowledge.base import Knowledge
from duolect.dialogue.knowledge.files import read_facts
from duolect.dialogue.knowledge.graph import Graph, Link
from duolect.dialogue.knowledge.matching import answers_by_name
from duolect.dialogue.knowledge.questions import Search, readings
from duolect.dialogue.knowledge.wiki import MediaWiki
from duolect.dialogue.measures import accuracy
from duolect.dialogue.script import Exchange, Fact
from duolect.dialogue.wording import key_of, words_of

FACTS = [
    ("Zoë", "town", "Oslo"),
    ("Zoë", "age", "31"),
    ("Ben", "town", "Rome"),
    ("Ben", "age", "40"),
]
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
FILES = {
    "triples.txt": "".join("\t".join(fact) + "\n\n" for fact in FACTS),
    "bars.txt": "".join("|".join(fact) + "\n" for fact in FACTS),
    "spaced.txt": "".join(" | ".join(fact) + "\n" for fact in FACTS),
    "words.txt": "".join(" ".join(fact) + "\n\n" for fact in FACTS),
    "sourced.tsv": "".join("\t".join(fact) + "\tcensus\n" for fact in FACTS),
    "triples.csv": "Subject,Predicate,Object\n" + "".join(",".join(fact) + "\n" for fact in FACTS),
    "edges.csv": "source,target,relation\n" + "".join(f"{s},{v},{r}\n" for s, r, v in FACTS),
    "table.csv": "Staff list;;\nperson;town;age\nZoë;Oslo;31\nBen;Rome;40\n",
    "table.tsv": "id\tname\ttown\tage\tpet\n\tZoë\tOslo\t31\t\n\tBen\tRome\t40\t-\n",
    "kdconv.json": json.dumps({"Zoë": FACTS[:2], "Ben": FACTS[2:]}),
    "records.json": json.dumps(
        [{"name": "Zoë", "town": "Oslo", "age": 31}, {"name": "Ben", "town": "Rome", "age": 40}]
    ),
    "graph.nt": f"""# People
<http://a.example/Q1> {LABEL} "Zo\\u00EB"@en .
<http://a.example/Q1> <http://a.example/town> <http://a.example/Oslo> .
<http://a.example/Q1> <http://a.example/p#age> "31"^^<http://a.example/integer> .
<http://a.example/B%65n> <http://a.example/town> "Rome"@en . # a remark
<http://a.example/Ben> <http://a.example/p#age> "40".
""",
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_facts(write, name):
    assert list(map(tuple, read_facts(write(name, FILES[name]), None, []))) == FACTS


@pytest.mark.parametrize(
    "shape",
    [
        lambda fields: [{"name": "Zoë", **fields}],
        lambda fields: {"Zoë": fields},
        lambda fields: {"version": "2", "people": [{"name": "Zoë", **fields}]},
    ],
)
def test_lists_and_inner_fields_of_a_record_are_facts(write, shape):
    fields = {"pets": ["Rex", "Tom", "Pip"], "home": {"town": "Oslo"}, "sings": True, "age": None}
    found = read_facts(write("a.json", json.dumps(shape(fields))), None, [])
    assert [fact[1:] for fact in found if fact[0] == "Zoë"] == [
        *(("pets", pet) for pet in fields["pets"]),
        ("home town", "Oslo"),
        ("sings", "true"),
    ]


def test_sentences_of_three_words_stay_text(write):
    paragraphs = []
    assert not list(
        read_facts(write("a.txt", "Zoë likes tea.\nBen likes rum.\n"), None, paragraphs)
    )
    assert [each.value for each in paragraphs] == ["Zoë likes tea.", "Ben likes rum."]


def test_a_table_of_one_column_is_refused_with_a_remedy_for_tables(write):
    with pytest.raises(InputError, match=r"one column\. Part the cells"):
        Knowledge(write("a.csv", "Zoë\nBen\nAda\nOslo, Norway\n"))


def test_malformed_rows_are_reported(write, caplog):
    assert len(Knowledge(write("a.tsv", FILES["triples.txt"] + "Ben\ttown\n")).graph) == 4
    assert "1 malformed" in caplog.text
    with pytest.raises(InputError, match="holds no facts"):
        Knowledge(write("a.nt", "not a triple\n"))


@given(st.text())
def test_a_key_is_its_words(text):
    assert key_of(text) == " ".join(words_of(text))


NODES, LINKS = st.sampled_from("abcde"), st.builds(Link, st.sampled_from("rs"), st.booleans())


@given(
    st.lists(st.tuples(NODES, st.sampled_from("rs"), NODES), min_size=1),
    st.lists(LINKS, max_size=3),
)
def test_a_walk_agrees_with_a_plain_one(triples, links):
    graph, reached = Graph(triples), {triples[0][0]}
    for relation, backwards in links:
        edges = ((t, r, h) if backwards else (h, r, t) for h, r, t in triples)
        reached = {end for start, r, end in edges if r == relation and start in reached}
    layers = graph.walk([0], path := [(link,) for link in links])
    assert {graph.names[node] for node in layers[-1]} == reached
    for end in layers[-1].tolist():
        facts = graph.trace(layers, path, end)
        assert len(facts) == len(links)
        assert set(facts) <= set(triples)


def test_a_relation_and_its_inverse_are_one_step():
    graph = Graph([("a", "in", "x"), ("x", "has", "a"), ("a", "likes", "y"), ("a", "wants", "y")])
    assert (Link("in"), Link("has", True)) in graph.steps()
    assert (Link("likes"),) in graph.steps()


def linked(graph, text):
    return [graph.names[node] for each in sorted(graph.mentions(text)) for node in each.nodes]


def test_the_longest_name_is_linked():
    graph = Graph([("New_York", "in", "York"), ("C++", "after", "C"), ("故宫", "in", "Her")])
    text = "Is new york far from her, 故宫的 C++?"
    assert linked(graph, text) == ["New_York", "故宫", "C++"]


def test_brackets_and_quotes_settle_which_name_is_meant():
    graph = Graph([("Her", "after", "Heat"), ("The Heat", "about", "heat")])
    assert linked(graph, "[Her] came after the [Heat]") == ["Her", "Heat"]
    assert linked(graph, 'who made "her"') == ["Her"]
    assert linked(graph, "who made heat") == ["Heat", "heat"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Oslo|Me, You and Us", {"Oslo", "Me, You and Us"}),
        ("rome, Me, You and Us, Oslo", {"Rome", "Me, You and Us", "Oslo"}),
        ("Oslo, I think", set()),
    ],
)
def test_a_list_of_names_gives_several_right_answers(text, names):
    graph = Graph([("Me, You and Us", "set_in", "Oslo"), ("Oslo", "twin", "Rome")])
    assert {graph.names[node] for node in graph.listed(text)} == names
    assert accuracy(["Oslo"], [Exchange([], "Where?", text)], [graph]) == 100 * bool(names)


def test_a_way_back_through_the_start_is_the_last_to_answer():
    rows = "Ada in Club,Ben in Club,Ada from Oslo,Cleo from Oslo,Ben from Rome"
    graph = Graph(row.split() for row in rows.split(","))
    path = (Link("in"),), (Link("in", True),), (Link("from"),)
    first, second = Search([(graph.mentions("Ada")[0], path)], graph).answers(5)
    assert (first.text, first.facts[1], second.text) == ("Rome", ("Ben", "in", "Club"), "Oslo")


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the birth place of Ada's father?", ["Oslo"]),
        ("Who is the father of the wife of Ada's father?", ["Emil"]),
        ("Who directed Storm?", ["Ada"]),
        ("Who is the father of Emil?", []),
        ("What is the shoe size of Ada?", []),
    ],
)
def test_relations_are_followed_by_name(question, answers):
    rows = "Ada father Ben,Ben birthPlace Oslo,Ben wife Cleo,Cleo father Emil,Ada directed Storm"
    graph = Graph(row.split() for row in rows.split(","))
    (reading,) = readings(question, [], graph, needs_pronoun=True)
    assert [each.text for each in answers_by_name(reading, graph, 5)] == answers


def test_text_is_quoted_only_if_it_bears_on_the_question(write):
    text = "# Towers\n\nThe Iron Tower is in Lyon. It opened\nin 1889. "
    text += "Paris is the capital city of France.\n"
    (passages,) = Knowledge(write("notes.md", text)).lookups
    assert passages.search("When did the Iron Tower open?")[0].value == "It opened in 1889."
    assert passages.search('capital* of (France)" -- ?')[0].subject == "notes.md"
    assert passages.search("What is the capital city of Atlantis?") == []


@pytest.fixture
def wiki():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.queries.append(parse_qs(urlsplit(self.path).query))
            self.send_response(server.status)
            if server.status == 206:  # it promises more than it sends
                self.send_header("Content-Length", "9999")
            self.end_headers()
            self.wfile.write(json.dumps(server.answer).encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    hit = {
        "title": "Oslo",
        "snippet": 'Oslo is <span class="searchmatch">Norway</span>&#39;s capital.',
    }
    server.queries, server.status, server.answer = [], 200, {"query": {"search": [hit]}}
    server.lookup = MediaWiki(f"http://127.0.0.1:{server.server_port}/w/api.php")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_wiki_gets_words_and_no_syntax(wiki):
    found = wiki.lookup.search('What is the -capital: OR "Norway"*&action=edit?')
    assert wiki.queries[0]["srsearch"] == ["capital norway action edit"]
    assert (wiki.queries[0]["action"], found) == (["query"], [])
    question = "What is the capital of Norway?"
    assert wiki.lookup.search(question) == [Fact("Oslo", "", "Oslo is Norway's capital.")]
    wiki.answer["query"]["pages"] = [{"title": "Oslo", "extract": "Oslo is the capital of Norway."}]
    assert wiki.lookup.search(question)[0].value == "Oslo is the capital of Norway."


@pytest.mark.parametrize(
    ("status", "answer"), [(500, {}), (206, {}), (200, {"error": {}}), (200, [1])]
)
def test_a_wiki_that_fails_gives_no_facts(wiki, caplog, status, answer):
    wiki.status, wiki.answer = status, answer
    assert wiki.lookup.search("Where is Norway?") == []
    assert "gave no search results" in caplog.text
    assert "norway" not in caplog.text.lower()
