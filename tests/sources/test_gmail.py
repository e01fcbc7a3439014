"""Gmail's labels, and its archive of mail without one, against an imitation."""

import json
import re

import pytest

from mailaudit.sources.imap import source
from mailaudit.store.account import open_account
from mailaudit.sync import fetch
from mailaudit.sync.records import Downloaded
from support.gmail import ALL, DRAFTS, SENT, STARRED, Gmail
from support.mail import raw

WORDS = {"Tax": "invoice refund receipt payment", "Choir": "rehearsal soprano concert hymn"}


@pytest.fixture
def gmail(tmp_path):
    with Gmail(tmp_path) as running:
        yield running
    assert not [command for command in running.commands if re.search(r"STORE|EXPUNGE|CLOSE|^DELETE", command)]
    assert len(running.bodies_sent) == len(set(running.bodies_sent))


@pytest.fixture
def app(gmail, configure, tmp_path):
    return configure(gmail.section(tmp_path))


def events(app):
    batches = reversed(app.rows("history", "--all"))
    return [(batch["actor"], batch["kind"], *batch["sources"], *batch["targets"], batch["count"]) for batch in batches]


def about(topic, count, start=0):
    sender = f"{topic.lower()}@{topic.lower()}.example"
    return [
        raw(f"{topic} {n}", f"{WORDS[topic]} {n}", sender, 1_700_000_000 + n * 86400)
        for n in range(start, start + count)
    ]


@pytest.mark.parametrize("refused", ["^$", "X-GM-RAW"], ids=["by search", "by labels"])
def test_the_archive_holds_only_mail_that_is_nowhere_else(gmail, configure, tmp_path, refused):
    for label in ("INBOX", SENT, DRAFTS, STARRED, "Private", "Hidden"):
        gmail.add(raw(label), label)
    gmail.add(raw("two labels", Message_ID=None), "A", "B")
    gmail.add(raw("archived"))
    gmail.hidden, gmail.refused = {"Hidden"}, refused
    app = configure(gmail.section(tmp_path, exclude=["Private"]))
    assert app.sync()["fetched"] == 5
    assert app.mirror()[ALL] == [STARRED, "archived"]
    roles = {row["folder"]: row["role"] for row in app.rows("folders")}
    assert (roles[ALL], [name for name in roles if roles[name] == "topic"]) == ("time", ["A", "B"])


def test_a_role_keeps_all_mail_unread(gmail, app, configure, tmp_path):
    gmail.add(raw())
    assert configure(f'{gmail.section(tmp_path)}roles = {{"{ALL}" = "system"}}\n').sync()["fetched"] == 0


@pytest.mark.parametrize("counts_changes", [True, False], ids=["one HIGHESTMODSEQ", "none that tells"])
def test_archiving_labelling_and_unlabelling_are_moves_and_no_mishaps(gmail, app, counts_changes):
    gmail.counts_changes = counts_changes
    for message in about("Tax", 12) + about("Choir", 12):
        gmail.add(message, "Tax" if b"Tax" in message else "Choir")
    mail = [gmail.add(case, "INBOX") for case in about("Tax", 10, 12)]
    app.sync()
    for change, label in ((gmail.unlabel, "INBOX"), (gmail.label, "Tax"), (gmail.unlabel, "Tax")):
        for message in mail:
            change(message, label)
        assert app.sync()["moved"] == 10
    for message in about("Tax", 10, 22):
        gmail.add(message)
    app.sync()
    assert events(app) == [
        ("owner", "moved", "INBOX", ALL, 10),
        ("owner", "moved", ALL, "Tax", 10),
        ("owner", "moved", "Tax", ALL, 10),
        ("server", "arrived", ALL, 10),
    ]
    assert app.status()["findings"] == 0
    del gmail.labels["Choir"]
    app.sync()
    assert len(app.mirror()[ALL]) == 32


def test_a_change_does_not_have_every_label_listed(gmail, app):
    for label in "AB":
        gmail.add(raw(), label)
    app.sync()
    gmail.commands.clear()
    app.sync()
    gmail.add(raw(), "A")
    app.sync()
    assert {command for command in gmail.commands if "EXAMINE" in command} == {'EXAMINE "A"', f'EXAMINE "{ALL}"'}


def test_a_state_from_before_gains_the_archive_without_events(gmail, app, monkeypatch):
    earlier, meanwhile = gmail.add(raw("earlier"), "INBOX"), gmail.add(raw("meanwhile"), "INBOX")
    for number in range(3):
        gmail.add(raw(f"old {number}"))
    gmail.hidden = {ALL}
    app.sync()
    gmail.unlabel(earlier, "INBOX")
    app.sync()
    gmail.unlabel(meanwhile, "INBOX")
    gmail.hidden = set()
    monkeypatch.setattr(source, "GMAIL_BYTES_A_DAY", sum(map(len, gmail.bodies_sent)) + 1)
    monkeypatch.setattr(fetch, "BATCH", 2)
    assert app.sync()["postponed"] == 3
    with open_account(app.state, "work") as store:
        store.records.put(Downloaded())
    monkeypatch.setattr(source, "GMAIL_BYTES_A_DAY", 10**6)
    app.sync()
    assert len(app.mirror()[ALL]) == 5
    assert events(app) == [("owner", "removed", "INBOX", 1), ("owner", "moved", "INBOX", ALL, 1)]


def test_sort_and_organise_add_labels_and_undo_takes_them_off(gmail, app):
    for topic in WORDS:
        for message in about(topic, 30):
            gmail.add(message, topic)
    tax = [gmail.add(case) for case in about("Tax", 5, 30)]
    news = [
        gmail.add(raw(f"Issue {n}", "tulip compost", "n@garden.example", List_Id="<garden.example>")) for n in range(30)
    ]
    rows = app.rows("sort", "all mail")
    assert (len(rows), {row["suggested"] for row in rows if "Tax" in row["subject"]}) == (35, {"Tax"})
    app.rows("sort", ALL, "--apply", "--bar", "0.2")
    assert [gmail.labels_of(item) for item in tax] == [{"Tax"}] * 5
    app.rows("organise")
    app.rows("organise", "--apply")
    assert ({len(gmail.labels_of(row)) for row in news}, app.mirror()[ALL]) == ({1}, [])
    assert [len(app.rows("undo")), len(app.rows("undo"))] == [30, 5]
    app.sync()
    assert (len(gmail.unlabelled()), len(app.mirror()[ALL])) == (35, 35)
    kinds = ("moved", "folder_made", "moved", "put_back", "put_back")
    assert [event[:2] for event in events(app)] == [("mailaudit", kind) for kind in kinds]


@pytest.mark.parametrize("labels", [["A", "To-do"], ["A", "B", "To-do"]], ids=["new label", "had it already"])
def test_moves_and_undo_keep_the_other_labels(gmail, app, labels):
    gmail.create("B")
    message = gmail.add(raw("x"), *labels)
    app.sync()
    app.rows("move", app.id_of("x"), "--from", "A", "--to", "B")
    assert gmail.labels_of(message) == {"B", "To-do"}
    app.rows("undo")
    assert gmail.labels_of(message) == set(labels)


def test_undo_takes_off_only_its_own_label(gmail, app):
    message = gmail.add(raw("x"))
    app.sync()
    app.rows("move", app.id_of("x"), "--to", "A", "--create")
    gmail.label(message, "B")
    assert (len(app.rows("undo")), gmail.labels_of(message)) == (1, {"B"})


def test_a_search_that_lags_behind_the_labels_makes_no_false_event(gmail, app):
    gmail.create("A")
    message = gmail.add(raw("x"))
    app.sync()
    for command, labels in ((("move", app.id_of("x"), "--to", "A"), {"A"}), (("undo",), set())):
        gmail.stale_search = gmail.unlabelled()
        app.rows(*command)
        app.sync()
        gmail.stale_search, gmail.modseq = None, gmail.modseq + 1
        app.sync()
        assert gmail.labels_of(message) == labels
    assert events(app) == [("mailaudit", "moved", ALL, "A", 1), ("mailaudit", "put_back", "A", ALL, 1)]
    assert app.mirror()[ALL] == ["x"]


def test_a_label_that_is_refused_is_not_called_done(gmail, app):
    gmail.create("A")
    gmail.add(raw("x"))
    app.sync()
    gmail.refused = "COPY"
    outcome = app.run("move", app.id_of("x"), "--to", "A", "--format", "jsonl")
    assert (outcome.code, json.loads(outcome.out)["batch"], app.mirror()[ALL]) == (1, None, ["x"])


def test_it_stops_short_of_the_daily_limit_and_goes_on_the_next_day(gmail, app, monkeypatch):
    monkeypatch.setattr(source, "GMAIL_BYTES_A_DAY", 100)
    monkeypatch.setattr(fetch, "BATCH", 2)
    for number in range(3):
        gmail.add(raw(f"m{number}"), "A")
    assert [(synced["fetched"], synced["postponed"]) for synced in (app.sync(), app.sync())] == [(2, 1), (0, 1)]
    with open_account(app.state, "work") as store:
        store.records.put(Downloaded(store.records.get(Downloaded).since - 90_000, 500))
    assert app.sync()["fetched"] == 1
