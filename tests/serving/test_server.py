import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.inputs import requests
from mc_reader.serving.jobs import warm_up
from mc_reader.serving.limits import MAX_SHORT_BYTES
from tests.runs import DEV
from tests.servers import MILL, connect, head, serving, shipped_reader, status_on
from tests.serving.in_workers import FailingReader

PADDING = b" " * MAX_SHORT_BYTES
in_both_places = pytest.mark.parametrize("padding", [b"", PADDING], ids=["in the server", "in a worker"])


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


def ask(client, value, padding=b"", **query):
    return client.post("/answer", content=json.dumps(value).encode() + padding, params=query)


@in_both_places
def test_one_request_and_many(client, padding):
    one = ask(client, MILL, padding, top_k=2).json()
    assert (one["id"], one["answer"], len(one["answers"])) == (1, "Ada Fenn", 2)
    bad, good = ask(client, [{"id": "x", "question": "Who?"}, MILL], padding).json()
    assert bad["id"] == "x" and "request 0: no field named 'context' or 'passage'" in bad["error"]
    assert good["answer"] == "Ada Fenn"
    assert ask(client, [], padding).json() == []


def test_many_clients_each_get_their_own_answers(client):
    asked = requests(DEV)
    with ThreadPoolExecutor(32) as pool:
        served = list(pool.map(lambda request: client.post("/answer", json=request).json(), asked))
    expected = shipped_reader().answer_batch(asked)
    assert [(r["id"], r["answer"]) for r in served] == [(r["id"], r["answer"]) for r in expected]


def test_a_list_that_is_answered_in_portions_keeps_its_order(client):
    asked = [MILL | {"id": number} for number in range(50)]
    asked[47] |= {"question": ""}
    results = ask(client, asked, top_k=1000).json()
    assert [result["id"] for result in results] == list(range(50))
    assert results[47]["error"] == "request 47: the question is blank" and results[48]["answer"] == "Ada Fenn"


@in_both_places
def test_the_address_counts_before_the_request_and_that_before_the_servers_flags(padding):
    with serving(min_score=1.0) as client:
        asked = [MILL, MILL | {"always_answer": True}, MILL | {"min_score": 0.01, "top_k": 2}]
        results = ask(client, asked, padding).json()
        assert [result["answer"] for result in results] == ["", "Ada Fenn", "Ada Fenn"]
        assert ["answers" in result for result in results] == [False, False, True]
        assert [result["answer"] for result in ask(client, asked, padding, min_score=1).json()] == [""] * 3
        assert ask(client, MILL | {"min_score": 1}, padding, always_answer="True").json()["answer"] == "Ada Fenn"


@in_both_places
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "one JSON object"),
        (b'{"question": ', 422, "not valid JSON"),
        (b"[" * 4000 + b"]" * 4000, 422, "nesting"),
        (b'{"question": "Who?", "passage": "\\ud83d"}', 422, "surrogate"),
        (b'{"question": "Who?", "passage": "Ada", "top_k": 0}', 422, "top_k"),
        (b'{"question": "Who?", "passage": "Ada", "always_answer": "false"}', 422, "always_answer"),
        (b'{"question": "Who?", "passage": "Ada", "always_answer": true, "min_score": 0.5}', 422, "contradict"),
        (b'{"question": "Who?", "passage": "Ada", "accurate": true}', 422, "--accurate"),
        (b'{"passage": "Ada", "question": "' + b"Who? " * 9600 + b'"}', 422, "question is over the limit"),
        (b"[" + b"0," * 2000 + b"0]", 413, "2,000 requests"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_faulty_body_is_refused_with_its_cause(body, status, cause, client, padding):
    response = client.post("/answer", content=body + padding)
    assert response.status_code == status and cause in response.json()["error"]


@pytest.mark.parametrize(
    ("method", "path", "status", "cause"),
    [
        ("POST", "/answer?top_k=many", 422, "top_k"),
        ("POST", "/answer?min_score=nan", 422, "min_score"),
        ("POST", "/extract", 422, "?name="),
        ("GET", "/answer", 405, "/docs"),
        ("GET", "/nothing", 404, "/docs"),
    ],
)
def test_a_faulty_address_is_refused_with_its_cause(method, path, status, cause, client):
    response = client.request(method, path, content=b"[]")
    assert response.status_code == status and cause in response.json()["error"]


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 30) | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)
_KEYS = st.sampled_from(["id", "question", "passage", "context", "top_k", "always_answer", "min_score", "accurate"])


@given(changes=st.dictionaries(_KEYS, _JSON, max_size=2))
def test_no_request_changes_its_neighbours_result(changes, client):
    response = ask(client, [MILL | changes, MILL])
    odd, plain = response.json()
    assert plain["answer"] == "Ada Fenn" and "failed" not in odd.get("error", "")


@in_both_places
def test_a_failure_in_the_reader_stays_with_its_request(padding):
    failing = MILL | {"id": 2, "question": "Will it fail?"}
    with serving(FailingReader.load(threads=1)) as client:
        good, bad = ask(client, [MILL, failing], padding).json()
        assert good["answer"] == "Ada Fenn" and bad["id"] == 2 and "failed" in bad["error"]
        response = ask(client, failing, padding)
        assert response.status_code == 500 and "secret" not in response.text


def test_a_workers_warm_up_runs_to_its_end():
    assert "answer" in json.loads(b"".join(warm_up(shipped_reader(), bytes)))


def test_a_client_that_offers_http2_is_answered(client):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}
    assert client.post("/answer", json=MILL, headers=offer).json()["answer"] == "Ada Fenn"


def test_a_large_body_is_refused_before_it_is_sent(client):
    with connect(client.base_url.port, head(10**10)) as connection:
        assert status_on(connection) == 413


def test_a_body_of_unstated_size_is_refused_at_the_limit(client, monkeypatch):
    monkeypatch.setattr("mc_reader.serving.limits.MAX_BODY_BYTES", 1000)
    assert client.post("/answer", content=iter([b" " * 600] * 2)).status_code == 413


def test_a_files_text_comes_back_whole(client):
    text = "".join(f"Line {number} is in Łódź.\n" for number in range(20_000))
    assert client.post("/extract?name=lines.txt", content=text).json()["text"].strip() == text.strip()
    assert client.post("/extract?name=a.html", content="<p>Ada <b>Fenn</b></p>").json()["text"] == "Ada Fenn"
    response = client.post("/extract?name=cut.pdf", content=b"%PDF-1.7 ")
    assert response.status_code == 422 and response.json()["error"].startswith("cut.pdf: ")


def test_extract_reads_its_body_and_never_the_file_that_it_names(client):
    response = client.post("/extract", params={"name": __file__}, content=b"")
    assert response.status_code == 422 and "no text" in response.json()["error"]


def test_the_description_fits_what_the_routes_take_and_give(client):
    described = client.get("/openapi.json").json()

    def check(value, part):
        jsonschema.validate(
            value, part["content"]["application/json"]["schema"] | {"components": described["components"]}
        )

    operation = described["paths"]["/answer"]["post"]
    example = operation["requestBody"]["content"]["application/json"]["example"]
    check([example, MILL | {"top_k": 2}], operation["requestBody"])
    with pytest.raises(jsonschema.ValidationError):
        check(MILL | {"top_k": 0}, operation["requestBody"])
    check(ask(client, [example, {}], top_k=2).json(), operation["responses"]["200"])
    check(ask(client, {}).json(), operation["responses"]["422"])
    with pytest.raises(jsonschema.ValidationError):
        check({"answer": "Ada Fenn"}, operation["responses"]["200"])
    assert {"top_k", "always_answer", "min_score"} <= {parameter["name"] for parameter in operation["parameters"]}
    for path in ("/health", "/sources"):
        check(client.get(path).json(), described["paths"][path]["get"]["responses"]["200"])
    assert client.get("/health").json() == {"status": "ok"}
