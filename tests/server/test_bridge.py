"""The bridge of a real daemon."""

import asyncio
import http.client
import socket
from base64 import b64encode
from contextlib import ExitStack, closing

import httpx
import pytest

from mailaudit.demo.mailbox import generate
from mailaudit.server.bridge.server import bare_api
from support.mail import raw
from support.running import bridged, configurer
from support.server import free_port, wait_until


@pytest.fixture(scope="module")
def running(server, letters, tmp_path_factory):
    """Each test leaves the mail as it found it."""
    directory, user = tmp_path_factory.mktemp("bridge"), server.new_user()
    user.add_letters(letters)
    with bridged(configurer(directory), user.section(directory)) as (mine, client):
        yield mine, client, user


@pytest.fixture
def client(running):
    return running[1]


@pytest.mark.parametrize("kind", ["sender", "pair"])
def test_dropping_a_rule_brings_back_the_finding_that_it_was_made_from(running, kind):
    mine, client, _ = running
    before = mine.status()["findings"]
    slip = next(row for row in mine.rows("audit") if row["verdict"] == "misfiled")
    [rule] = client.post("answers", json={"ids": [slip["id"]], "keep": kind}).json()
    assert slip["id"] not in [row["id"] for row in mine.rows("audit")]
    client.post("answers/drop", json={"rules": [{key: rule[key] for key in ("kind", "folder", "what")}]})
    assert (mine.status()["findings"], mine.rows("keep", "--list")) == (before, [])
    assert slip["id"] in [row["id"] for row in mine.rows("audit")]


def test_every_route_refuses_a_missing_or_wrong_token(client):
    routes = [
        (method, path) for path, methods in client.get("openapi.json").json()["paths"].items() for method in methods
    ]
    assert len(routes) > 8
    for method, path in [*routes, ("get", "/api/v1/openapi.json"), ("get", "/api/v1/nothing")]:
        for authorization in ("", "Bearer", "Bearer wrong", client.headers["Authorization"].replace("Bearer", "Basic")):
            assert (
                client.request(
                    method, path.removeprefix("/api/v1/"), headers={"Authorization": authorization}
                ).status_code
                == 401
            )


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "evil.example"},
        {"Host": "127.0.0.1.evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_a_token(client, header):
    for answer in (client.get("findings", headers=header), client.options("moves", headers=header)):
        assert (answer.status_code, "access-control-allow-origin" in answer.headers) == (403, False)


@pytest.mark.parametrize(("path", "size"), [("suggest", (32 << 20) + 1), ("moves", (1 << 20) + 1)])
def test_an_oversized_body_is_refused_before_it_is_sent(client, path, size):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=10)
    connection.request(
        "POST", f"/api/v1/{path}", headers={"Authorization": client.headers["Authorization"], "Content-Length": size}
    )
    assert connection.getresponse().status == 413
    assert client.post(path, content=iter([b"of no stated length"])).status_code == 411


@pytest.mark.parametrize(("allowed", "size"), [(2, 32 << 20), (64, 10)], ids=["bytes", "requests"])
def test_requests_past_the_limit_are_refused_until_others_end(client, allowed, size):
    with ExitStack() as waiting:
        for _ in range(allowed):
            connection = waiting.enter_context(closing(http.client.HTTPConnection("127.0.0.1", client.base_url.port)))
            headers = {
                "Authorization": client.headers["Authorization"],
                "Content-Length": size,
                "Expect": "100-continue",
            }
            connection.request("POST", "/api/v1/suggest", headers=headers)
            assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
        refused = client.post("suggest", content=raw())
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    wait_until(lambda: client.post("suggest", content=raw()).status_code == 200, "there is room again")


def test_several_messages_get_one_ranking(client):
    new = [letter for letter in generate(seed=1) if letter.fault == "ok"]
    asked = [letter for letter in new if letter.folder == "School"][-2:] + [
        letter for letter in new if letter.folder == "Home"
    ][-1:]
    answer = client.post(
        "suggest/several", json={"messages": [b64encode(letter.raw).decode() for letter in asked]}
    ).json()
    assert [suggestion["suggestions"][0]["folder"] for suggestion in answer["each"]] == ["School", "School", "Home"]
    assert [(suggestion["folder"], suggestion["best_for"]) for suggestion in answer["together"][:2]] == [
        ("School", 2),
        ("Home", 1),
    ]
    assert (0.5 < answer["together"][0]["confidence"] < 0.7, answer["unsure"]) == (True, False)


def test_a_token_can_be_revoked_and_is_not_stored(running, client):
    mine = running[0]
    [other] = mine.rows("pair", "--name", "script")
    headers = {"Authorization": f"Bearer {other['token']}"}
    assert client.get("status", headers=headers).status_code == 200
    assert not any(other["token"].encode() in path.read_bytes() for path in mine.state.glob("*.db*"))
    mine.run("pair", "--revoke", next(row["id"] for row in mine.rows("pair", "--list") if row["name"] == "script"))
    assert (client.get("status", headers=headers).status_code, client.get("status").status_code) == (401, 200)


def test_suggestions_follow_new_filing(running, client):
    user, known = (
        running[2],
        next(letter for letter in generate(seed=1) if letter.folder == "School" and letter.fault == "ok"),
    )
    assert client.post("suggest", content=known.raw).json()["suggestions"][0]["folder"] == "School"
    assert client.post("suggest", content=b"\xff\0").json()["suggestions"] == []
    user.add("Bees", *(raw(f"Hive {number}", "Honey and wax.", "keeper@bees.example") for number in range(3)))
    client.post("sync")
    asked = raw("Hive 9", "Honey and wax.", "keeper@bees.example")

    def best():
        return [row["folder"] for row in client.post("suggest", content=asked).json()["suggestions"][:1]]

    wait_until(lambda: best() == ["Bees"], "it has learnt")
    assert {row["folder"]: row["role"] for row in client.get("folders").json()}["Sent"] == "system"


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"ids": []},
        {"ids": ["nonsense"]},
        {"ids": ["0" * 12]},
        {"ids": ["abcd"], "account": "other"},
        {"ids": ["abcd"], "typo": 1},
    ],
)
def test_a_wrong_request_is_explained(client, body):
    answer = client.post("moves", json=body)
    assert (answer.status_code, isinstance(answer.json()["detail"], str)) == (400, True)


def test_moves_to_several_folders_are_one_batch_and_a_stale_list_loses_nothing(running, client):
    before, findings = running[2].without_uids(), client.get("findings").json()["findings"]
    first, second, third, fourth = [finding for finding in findings if finding["suggested"]][:4]
    groups = [{"source": row["folder"], "to": row["suggested"], "ids": [row["id"]]} for row in (first, second)]
    groups += [
        {"source": "Renamed", "to": "Home", "ids": [third["id"]]},
        {"source": fourth["folder"], "to": "Removed", "ids": [fourth["id"]]},
        {"to": "Home", "ids": ["0" * 12]},
    ]
    moved = client.post("moves", json={"groups": groups}).json()
    assert [move["problem"] for move in moved] == [
        None,
        None,
        "Renamed has been renamed or removed",
        "Removed has been renamed or removed",
        "it is no longer there",
    ]
    client.post("undo", json={"batch": moved[0]["batch"]})
    assert running[2].without_uids() == before


def test_a_taken_port_is_reported_and_the_daemon_goes_on(configure, user, tmp_path):
    with socket.create_server(("127.0.0.1", port := free_port())):
        mine = configure(user.section(tmp_path) + f"[bridge]\nport = {port}\n")
        with mine.daemon():
            wait_until(lambda: mine.status()["last_sync"], "it has synced")
            assert f"Port {port} is taken" in mine.run("status").out


def test_requests_are_not_handed_to_a_telemetry_service_that_the_machine_has_set_up(monkeypatch):
    asked = []
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: asked.append("for it"))
    request = httpx.Request("GET", "http://127.0.0.1/nothing")
    assert asyncio.run(httpx.ASGITransport(bare_api()).handle_async_request(request)).status_code == 404
    assert not asked
