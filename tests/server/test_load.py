"""Many clients, long jobs, huge bodies and clients that leave."""

import gc
import http.client
import json
import socket
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI

QUEUED = "duolect_queued_requests"
LONG = [f"satz nummer {number}" for number in range(3_000)]


@pytest.fixture
def pool(shouter):
    with ThreadPoolExecutor(16) as threads:
        yield threads
        shouter.go.set()


def begun(client, q):
    """A request whose answer nobody reads yet."""
    connection = http.client.HTTPConnection(client.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/translate", json.dumps({"q": q, "source": "de", "target": "en"}))
    return connection


def test_many_clients_get_the_same_text_as_python(serve, model, pairs, pool):
    client, texts = serve(model), [pair.source for pair in pairs[2_000:]]
    assert list(pool.map(client.text, texts)) == model.translate(texts, target="en")


def test_waiting_requests_share_a_batch_but_not_a_failure(serve, shouter, pool):
    client, texts = serve(shouter), ["crash", *(f"text {number}" for number in range(9))]
    shouter.go.clear()
    first = pool.submit(client.text, "first")
    client.wait_for("duolect_batch_texts_count", 1)
    answers = [pool.submit(client.translate, text) for text in texts]
    client.wait_for(QUEUED, 11)
    shouter.go.set()
    failed, *others = (answer.result() for answer in answers)
    assert (first.result(), failed.status_code) == ("FIRST", 500)
    assert [each.json()["translatedText"] for each in others] == [t.upper() for t in texts[1:]]
    assert sorted(shouter.batches[1]) == texts


@pytest.mark.parametrize(
    "long", [LONG, "\n".join(LONG), " ".join(LONG)], ids=["list", "text", "line"]
)
def test_a_short_request_overtakes_long_ones(serve, shouter, pool, long):
    client = serve(shouter)
    shouter.go.clear()
    jobs = [pool.submit(client.text, long) for _ in range(5)]
    client.wait_for(QUEUED, 5)
    short = pool.submit(client.text, "kurz")
    client.wait_for(QUEUED, 6)
    shouter.go.set()
    assert short.result() == "KURZ"
    assert all(
        json.dumps(job.result()) == json.dumps(long).upper().replace("\\N", "\\n") for job in jobs
    )
    assert any("kurz" in batch for batch in shouter.batches[:3])
    assert max(len("".join(batch)) for batch in shouter.batches) <= 8_000


def test_a_full_queue_says_busy_and_the_rest_still_answers(serve, shouter, pool):
    client = serve(shouter, queue=3)
    shouter.go.clear()
    jobs = [pool.submit(client.text, LONG)]
    client.wait_for(QUEUED, 1)
    assert client.translate(LONG).status_code == 429  # long jobs cannot take every seat
    jobs += [pool.submit(client.text, text) for text in "ab"]
    client.wait_for(QUEUED, 3)
    refused = client.translate("c")
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert "busy" in refused.json()["error"]
    assert all(client.get(path).is_success for path in ("/languages", "/health", "/"))
    shouter.go.set()
    assert [job.result()[-1] for job in jobs] == [LONG[-1].upper(), "A", "B"]
    assert client.text("c") == "C"


def test_the_work_of_a_client_that_left_is_dropped(serve, shouter, pool):
    client = serve(shouter)
    shouter.go.clear()
    running = begun(client, LONG)
    client.wait_for("duolect_batch_texts_count", 1)
    waiting, staying = begun(client, "weg"), pool.submit(client.text, "da")
    client.wait_for(QUEUED, 3)
    running.close()
    waiting.close()
    client.wait_for('duolect_requests_total{route="/translate",status="499"}', 2)
    shouter.go.set()
    assert staying.result() == "DA"
    assert shouter.batches[1:] == [["da"]]
    assert client.metric(QUEUED) == 0


def test_huge_bodies_get_a_status(serve, shouter):
    client = serve(shouter, max_characters=100, max_file_megabytes=0.1)
    for _ in range(2):  # more in all than the server would hold at once
        unannounced = (bytes(100_000) for _ in range(50))
        assert client.post("/translate", content=unannounced).status_code == 413
    assert "0.1 MB" in client.upload("a.txt", bytes(200_000)).json()["error"]
    with pytest.raises(HTTPError, match="413"):  # it reads nothing until it has sent all
        LibreTranslateAPI(client.url).translate("a" * 20_000_000, "de", "en")
    assert client.upload("a.txt", b"eins" + b"\n" * 9_000).status_code == 200


def test_stalled_uploads_take_no_seat_and_time_out(serve, shouter):
    client = serve(shouter, queue=1, upload_seconds=0.5)
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as stalled:
        stalled.sendall(
            b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nq"
        )
        assert client.text("a") == "A"
        assert stalled.recv(100).startswith(b"HTTP/1.1 408")


def test_bodies_in_memory_have_a_budget(serve, shouter, pool):
    client = serve(shouter, max_characters=100_000, max_file_megabytes=1)
    shouter.go.clear()
    jobs = [pool.submit(client.text, "a", padding=" " * 900_000) for _ in range(3)]
    client.wait_for(QUEUED, 3)
    assert client.translate("b", padding=" " * 900_000).status_code == 429
    shouter.go.set()
    assert [job.result() for job in jobs] == ["A"] * 3
    assert client.text("b", padding=" " * 900_000) == "B"


def test_a_refused_body_is_freed_at_once(serve, shouter):
    client, body = serve(shouter), json.dumps({"padding": " " * 1_000_000}).encode()
    assert client.text("a") == "A"
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(10):
            answer = client.post("/translate", content=body, headers={"Host": "other.example"})
            assert answer.status_code == 403
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert held < 3 * len(body)


def test_stopping_lets_running_requests_finish(serve, shouter, pool):
    client = serve(shouter)
    shouter.go.clear()
    running = pool.submit(client.text, LONG)
    client.wait_for(QUEUED, 1)
    stopping = pool.submit(client.server.stop)
    with pytest.raises(TimeoutError):
        stopping.result(0.4)
    shouter.go.set()
    assert running.result()[-1] == LONG[-1].upper()
    stopping.result()


def test_requests_that_outlast_the_shutdown_get_a_status(serve, shouter, pool):
    client = serve(shouter, shutdown_seconds=0)
    shouter.go.clear()
    running = pool.submit(client.translate, LONG)
    client.wait_for(QUEUED, 1)
    pool.submit(client.server.stop)
    assert running.result(30).status_code == 503
