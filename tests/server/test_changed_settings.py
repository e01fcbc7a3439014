"""A running daemon follows its configuration file, and forgets what any process has forgotten."""

import httpx
import pytest

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.learning.build import build
from mailaudit.sync.run import sync
from support.command import Installation
from support.mail import deliver, raw
from support.running import bridged
from support.server import free_port, is_listening, wait_until


def edit(installation, old, new):
    file = installation.options[1]
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def accounts(client):
    return {row["account"]: row for row in client.get("status").json()["accounts"]}


def suggested(client, message):
    answer = client.post("suggest", content=message)
    return [row["folder"] for row in answer.json()["suggestions"]] if answer.status_code == 200 else []


def targets(client, plan):
    return {row["suggested"] for row in client.get("sort", params={"plan": plan}).json()}


def test_a_newly_excluded_folder_is_forgotten_and_never_fetched_again(configure, user, proxy, letters, tmp_path):
    user.add_letters(letters)
    like_it = next(letter.raw for letter in letters if letter.folder == "Choir" and letter.fault == "ok")
    with bridged(configure, user.section(tmp_path, port=proxy.port, exclude=[])) as (mine, client):
        assert suggested(client, like_it)[0] == "Choir"
        plan = client.post("sort", json={}).json()["plan"]
        assert {"Choir", "Money/Tax"} < targets(client, plan)
        edit(mine, "exclude = []", 'exclude = ["Choir"]')
        proxy.commands.clear()
        user.add("Choir", raw("unmentionable"))
        client.post("sync?wait=true").raise_for_status()
        assert "Choir" not in mine.mirror()
        assert not proxy.sent(rb"(EXAMINE|SELECT) .?Choir")
        assert "Choir" not in wait_until(lambda: suggested(client, like_it), "it suggests again")
        assert "Choir" not in targets(client, plan)

        # Another process forgets, and the daemon's own file is as it was.
        tax = next(letter.raw for letter in letters if letter.folder == "Money/Tax" and letter.fault == "ok")
        assert suggested(client, tax)[0] == "Money/Tax"
        (tmp_path / "other.toml").write_text(user.section(tmp_path, port=proxy.port, exclude=["Choir", "Money/Tax"]))
        proxy.refuse(rb"EXAMINE.*Money/Tax")  # or the daemon might fetch it again
        Installation(mine.state, "--config", tmp_path / "other.toml").sync()
        assert "Money/Tax" not in suggested(client, tax)
        assert "Choir" not in targets(client, plan)


def test_each_kind_of_edit_is_taken_up_and_a_bad_one_is_not(configure, mail, files, tmp_path):
    section = f'[accounts.old]\nmailbox = "{mail}"\nwritable = true\nauto_file = "new"\n'
    with bridged(configure, section) as (mine, client):
        edit(mine, 'auto_file = "new"', 'auto_file = "off"\nexclude = ["Choir"]')
        wait_until(lambda: "Choir" not in mine.mirror(), "it forgets, unasked", 20)
        assert accounts(client)["old"]["auto_file"] == "off"

        edit(mine, "exclude", "exlcude")
        [problem] = accounts(client)["old"]["problems"]
        assert "did you mean 'exclude'" in problem
        assert ["last good settings" in told for told in (problem, mine.run("status").err)] == [True, True]
        client.post("sync?wait=true").raise_for_status()
        assert "Choir" not in mine.mirror()

        deliver(tmp_path / "more" / "Tax", raw())
        edit(mine, "exlcude", "exclude")
        edit(mine, "[accounts.old]", '[accounts.more]\nmailbox = "more"\n[accounts.new]')
        assert (list(now := accounts(client)), now["new"]["problems"]) == (["more", "new"], [])
        wait_until(lambda: accounts(client)["more"]["messages"], "the added account is synced")
        assert sorted(mine.query("SELECT name FROM accounts")) == ["more", "new"]

        edit(mine, f"port = {client.base_url.port}", f"port = {(port := free_port())}")
        wait_until(lambda: is_listening(port) and not is_listening(client.base_url.port), "the bridge has moved", 20)
        assert httpx.get(f"http://127.0.0.1:{port}/api/v1/status", headers=client.headers, trust_env=False).is_success


@pytest.mark.usefixtures("files")
def test_a_model_that_knows_forgotten_mail_is_never_saved(mail, tmp_path):
    sync(work := Workspace("own", Account(mailbox=mail), tmp_path / "state"))
    with work.store() as store:

        def forget_meanwhile(*_):
            store.messages.outdate_caches()
            store.traces.remove_copies()

        assert build(store, work, forget_meanwhile)
        assert not list(store.caches.rglob("*"))
