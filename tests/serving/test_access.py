"""The names and addresses here are only ever written in headers: every request goes to the test's own server."""

import socket

import pytest
from starlette.datastructures import Headers
from starlette.testclient import TestClient

from mc_reader import InputError
from mc_reader.serving.access import Access
from tests.servers import MILL, TOKEN, serving


def access(address="127.0.0.1", allowed=(), token=None, holds_documents=False):
    return Access.of_server(address, address, allowed, token, holds_documents)


def status(access, path="/answer", **headers):
    try:
        access.check(path, Headers({name.replace("_", "-"): value for name, value in headers.items()}))
    except InputError as error:
        return error.status
    return 200


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "localhost.:1", "127.0.0.1:9000", "[::1]:8000"])
def test_this_machine_may_be_named_in_any_way_and_with_a_tunnels_port(host):
    assert status(access(), host=host) == status(access(), host=host, origin=f"http://{host}") == 200


@pytest.mark.parametrize("path", ["/", "/health", "/answer"])
@pytest.mark.parametrize(
    "host",
    ["other.example", "localhost.other.example", "127.0.0.1.other.example", "other.example@localhost", "", "[::1"],
)
def test_a_foreign_host_is_refused(host, path):
    assert status(access(), path, host=host) == status(access("0.0.0.0"), path, host=host) == 403


@pytest.mark.parametrize(
    "origin", ["https://other.example", "null", "http://localhost:3000", "http://localhost:8000.other.example"]
)
def test_a_foreign_origin_is_refused(origin):
    assert status(access(), host="localhost:8000", origin=origin) == 403


def test_another_site_may_link_to_the_page_but_not_to_a_document():
    assert status(access(), "/", host="localhost", sec_fetch_site="cross-site") == 200
    assert status(access(), "/document", host="localhost", sec_fetch_site="cross-site") == 403


def test_off_loopback_the_machines_addresses_and_name_are_its_own():
    for host in ("192.0.2.7:8000", socket.gethostname()):
        assert status(access("0.0.0.0"), host=host) == 200
    assert status(access(), host="192.0.2.7:8000") == 403


def test_a_proxy_works_under_an_allowed_name_whether_or_not_it_passes_the_host_on():
    proxied = access(allowed=["https://Reader.example/"])
    for host in ("reader.example", "127.0.0.1:8000"):
        assert status(proxied, host=host, origin="https://reader.example") == 200
        assert status(proxied, host=host, origin="https://other.example") == 403


def test_a_folder_that_others_can_reach_always_has_a_token():
    made = [access("0.0.0.0", holds_documents=True, token=""), access(allowed=["reader.example"], holds_documents=True)]
    assert made[0].token != made[1].token
    for each in made:
        assert status(each) == 401 and status(each, authorization=f"Bearer {each.token}") == 200
    assert access(holds_documents=True).token is access("0.0.0.0").token is None


@pytest.mark.parametrize(("given", "cause"), [({"token": "short"}, "16 characters"), ({"allowed": ["*"]}, "one name")])
def test_a_setting_that_would_let_anybody_in_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        access(**given)


def test_the_command_prints_a_token_that_it_made_and_never_one_that_it_was_given(mc_reader, monkeypatch, tmp_path):
    apps = []
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: apps.append(server.config.app))
    monkeypatch.setattr("gc.freeze", lambda: None)
    command = ("serve", tmp_path, "--port", 0, "--allow-host", "reader.example", "--min-score", 1)
    (tmp_path / "mill.txt").write_text(MILL["passage"])
    token = mc_reader(*command).split("/#token=")[1].strip()
    client, question = TestClient(apps[0], "http://reader.example"), {"question": MILL["question"]}
    assert client.post("/ask", json=question).status_code == 401
    result = client.post("/ask", json=question, headers={"Authorization": f"Bearer {token}"}).json()
    assert (result["answer"], result["closest"]["file"]) == ("", "mill.txt")
    monkeypatch.setenv("MC_READER_TOKEN", TOKEN)
    assert TOKEN not in mc_reader(*command)


def test_every_route_but_the_page_the_docs_and_health_needs_the_token(tmp_path):
    with serving(access=Access(token=TOKEN), folder=tmp_path) as client:
        paths = client.get("/openapi.json").json()["paths"]
        assert {"/ask", "/document", "/answer"} < paths.keys()
        for path, (method,) in paths.items():
            for header in ("", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
                response = client.request(method, path, headers={"Authorization": header})
                assert response.status_code == (200 if path == "/health" else 401)
        assert [client.get(path).status_code for path in ("/", "/docs", "/page/style.css")] == [200] * 3
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        assert client.post("/answer", json=MILL).json()["answer"] == "Ada Fenn"
        for headers in ({"Host": "other.example"}, {"Origin": "https://other.example"}):
            assert client.post("/answer", json=MILL, headers=headers).status_code == 403
        assert client.get("/page/%2e%2e/app.py").status_code == 404
