"""The server against Python and the command: throughput, latency and memory."""

import http.client
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from harness import TASKS, Bench, show

import duolect

bench = Bench(__doc__, model="de-en", engine="auto", clients=16, lines=1_000, rounds=24)
options, task = bench.options, TASKS["multi30k-de"]
sentences = bench.lines(task.test, task.source)[: options.lines]
model = duolect.load(
    options.model, engine=options.engine, device=options.device, threads=options.threads
)
common = options.model, "--engine", options.engine
serving = bench.command("serve", *common, "--port", 0, "--json")
server = subprocess.Popen(serving, stdout=subprocess.PIPE)
address = json.loads(server.stdout.readline())["url"].removeprefix("http://")


def send(connection, path, **fields):
    body = json.dumps({"source": task.source, "target": task.target, **fields}).encode()
    connection.request("POST", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def connect():
    return http.client.HTTPConnection(address)


def metric(name):
    """The sum of those that match the pattern. The process's own figures need Linux."""
    (connection := connect()).request("GET", "/metrics")
    found = re.findall(rf"^{name} (\S+)", connection.getresponse().read().decode(), re.MULTILINE)
    return sum(map(float, found)) if found else float("nan")


def ended():
    return metric(r'duolect_requests_total{route="(?:/translate|other)".*}')


def timed(job, *arguments, **keywords):
    start = time.perf_counter()
    return job(*arguments, **keywords), time.perf_counter() - start


def served(requests, clients):
    """Each client takes the next request when its last is answered."""
    waiting, answers = iter(list(enumerate(requests))), {}

    def client(_):
        connection = connect()
        for number, q in waiting:
            answers[number] = send(connection, "/translate", q=q)[1]["translatedText"]

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return [answers[number] for number in range(len(requests))]


def throughput():
    text = "\n".join(sentences).encode()
    command = bench.command("translate", *common)
    done, seconds = timed(subprocess.run, command, input=text, capture_output=True, check=True)
    expected = done.stdout.decode().split("\n")[:-1]
    show("Way", "Lines a second", "Lines a CPU second", "Same as the command, %")
    show("The command, with its start", len(sentences) / seconds, "", "")
    ways = {
        "Python, one list": lambda: model.translate(sentences),
        f"{options.clients} clients, a line a request": lambda: served(sentences, options.clients),
        "One request with every line": lambda: served([sentences], 1)[0],
    }
    for name, way in ways.items():
        clock = time.process_time if "Python" in name else server_cpu
        start = clock()
        found, seconds = timed(way)
        same = 100 * sum(map(str.__eq__, found, expected)) / len(expected)
        show(name, len(found) / seconds, len(found) / (clock() - start), same)


def server_cpu():
    return metric("process_cpu_seconds_total")


def latency():
    connection, short = connect(), sorted(sentences, key=len)[:100]
    pairs = [
        (timed(model.translate, q)[1], timed(send, connection, "/translate", q=q)[1]) for q in short
    ]
    show("One short line", "Milliseconds, median")
    show("Python", 1000 * median(called for called, _ in pairs))
    show("Added by HTTP", 1000 * median(asked - called for called, asked in pairs))
    busy = [connect() for _ in range(8)]
    for each in busy:
        body = {"q": sentences * 5, "source": task.source, "target": task.target}
        each.request("POST", "/translate", json.dumps(body))
    waits = [timed(send, connection, "/translate", q=q)[1] for q in short[:10]]
    show("Beside 8 long jobs", 1000 * median(waits))
    for each in busy:
        each.close()


def memory():
    """Each round: bodies over the limit, and more long jobs than fit, whose clients hang up."""
    huge = bytes(100_000_000)
    long = json.dumps({"q": sentences * 10, "source": task.source, "target": task.target})
    show("Round of overload", "Server's memory, MB")
    while metric("duolect_queued_requests"):
        time.sleep(0.05)
    show(0, metric("process_resident_memory_bytes") / 1e6)
    for number in range(1, options.rounds + 1):
        connections, before = [connect() for _ in range(50)], ended()
        for place, each in enumerate(connections):
            each.request("POST", "/translate", huge if place < 2 else long)
        for each in connections:
            each.close()
        while ended() < before + len(connections):
            time.sleep(0.05)
        show(number, metric("process_resident_memory_bytes") / 1e6)


try:
    model.translate(sentences[:16])
    served(sentences[:16], options.clients)
    throughput()
    latency()
    memory()
finally:
    server.terminate()
    server.wait()
