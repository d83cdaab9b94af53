import http.client
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from benchmarks.inputs import requests
from mc_plugins import Reader
from tests.runs import BIN, DEV

REQUEST = {"id": 1, "question": "Who built the mill?", "passage": "The mill was built by Ada Fenn in 1821."}


@pytest.fixture(scope="module")
def client():
    with subprocess.Popen([BIN / "mc-reader", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.match(r"Serving on (http://127\.0\.0\.1:\d+)", server.stdout.readline())[1]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.terminate()


def test_one_request_and_many(client):
    one = client.post("/answer", params={"top_k": 2}, json=REQUEST).json()
    assert (one["id"], one["answer"], len(one["answers"])) == (1, "Ada Fenn", 2)
    bad, good = client.post("/answer", json=[{"id": "x", "question": "Who?"}, REQUEST]).json()
    assert bad["id"] == "x" and "request 0: no field named 'context' or 'passage'" in bad["error"]
    assert good["answer"] == "Ada Fenn"
    assert client.post("/answer", json=[]).json() == []


def test_many_clients_each_get_their_own_answers(client):
    asked = requests(DEV)
    with ThreadPoolExecutor(32) as pool:
        served = list(pool.map(lambda request: client.post("/answer", json=request).json(), asked))
    assert [(r["id"], r["answer"]) for r in served] == [
        (r["id"], r["answer"]) for r in Reader.load().answer_batch(asked)
    ]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "one JSON object"),
        (b'{"question": ', 422, "not valid JSON"),
        (b"\xff\xfe", 422, "not UTF-8"),
        (b"[" * 100_000, 422, "nesting"),
        (b'{"question": "Who?", "passage": "\\ud83d"}', 422, "surrogate"),
        (b'{"question": "Who?", "passage": "Ada", "top_k": 0}', 422, "top_k"),
        (b"[" + b"0," * 2000 + b"0]", 413, "2,000 requests"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_body_is_refused_with_its_cause(body, status, cause, client):
    response = client.post("/answer", content=body)
    assert response.status_code == status and cause in response.json()["error"]


def test_a_large_body_is_refused_before_it_is_sent(client):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)
    connection.request("POST", "/answer", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    connection.close()


def test_health_and_docs(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert "passage" in str(client.get("/openapi.json").json()["paths"]["/answer"]["post"]["requestBody"])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_marks_the_answer_after_emoji_and_keeps_markup_as_text(client):
    from playwright.sync_api import expect, sync_playwright

    passage = "😀😀 <img src=x onerror=alert(1)> <b>Corvel</b> 👩‍👩‍👧. The mill was built by Ada Fenn in 1821."
    with sync_playwright() as playwright:
        page, fetched = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(str(client.base_url))
        dropped = page.evaluate_handle(
            "text => { const data = new DataTransfer(); data.items.add(new File([text], 'mill.txt')); return data; }",
            passage,
        )
        page.dispatch_event("#passage", "drop", {"dataTransfer": dropped})
        expect(page.locator("#passage")).to_have_value(passage, timeout=30_000)
        page.fill("#question", REQUEST["question"])
        page.click("#ask")
        expect(page.locator("#answers li").first).to_have_text(re.compile(r"^Ada Fenn\d+%$"), timeout=30_000)
        assert "".join(page.locator("mark.chosen").all_text_contents()) == "Ada Fenn"
        assert page.locator("#marked").text_content() == passage
        assert page.locator("img, b").count() == 0
        assert all(url.startswith(str(client.base_url)) for url in fetched)
