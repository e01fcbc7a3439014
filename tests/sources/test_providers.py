"""Imitations of the big providers, played by a proxy in front of Dovecot."""

import re
import time
from types import SimpleNamespace

import pytest

from mailaudit.accounts.workspace import configured_accounts
from mailaudit.config import load_config
from mailaudit.sources.imap import throttle as patience
from mailaudit.sources.imap.watch import mailbox_events
from mailaudit.sync import run as sync
from support.mail import letter, raw
from support.proxy import Cut
from support.server import PASSWORD

BODY = rb"BODY\.PEEK\[\]"


def advertising(extra, response):
    return re.sub(rb"(CAPABILITY IMAP4rev1)", rb"\1 " + extra, response)


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    for module in (sync, patience):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=time.time, sleep=slept.append))
    return slept


def test_gmails_daily_limit_is_named(remote, proxy):
    def lock_out(tag, command):
        raise Cut(b"* BYE [OVERQUOTA] Account exceeded command or bandwidth limits.\r\n")

    proxy.answer = lock_out
    assert "Run again tomorrow" in remote.run("sync").err


def as_microsoft(command, response):
    return re.sub(rb" (CONDSTORE|QRESYNC)", b"", response).replace(b"Dovecot", b"The Microsoft Exchange IMAP4 service")


@pytest.mark.parametrize("status", [b"NO", b"BAD"])
def test_microsoft_throttling_is_waited_out(remote, user, proxy, pauses, status):
    user.add("A", *(raw(f"m{number}") for number in range(8)))

    def throttle(tag, command):
        if re.search(BODY, command) and len(pauses) < 2:
            return b"%s %s Request is throttled. Suggested Backoff Time: 45000 milliseconds\r\n" % (tag, status)
        return None

    proxy.answer, proxy.rewrite = throttle, as_microsoft
    assert (remote.sync()["fetched"], pauses, len(proxy.sent(BODY)), proxy.sent(rb"MODSEQ")) == (8, [45, 45], 3, [])


def test_microsofts_calendar_and_contacts_are_no_topics(remote, user, proxy):
    for name in ("Calendar", "Kontakte/Firma", "Tax"):
        user.add(name, raw())
    user.add("Kalendarz", raw("Retrieval using the IMAP4 protocol failed for the following message: 1"))
    assert len([row for row in remote.rows("folders") if row["role"] == "topic"]) == 3
    proxy.rewrite = as_microsoft
    assert [row["folder"] for row in remote.rows("folders") if row["role"] == "topic"] == ["Tax"]


@pytest.mark.parametrize("refusal", [b"NO [LIMIT] UID FETCH Rate limit hit.", b"BAD Too many requests", None])
def test_throttling_is_a_pause_and_no_bad_message(remote, user, proxy, pauses, refusal):
    user.add("A", *(raw(f"m{number}") for number in range(8)))

    def throttle(tag, command):
        if not re.search(BODY, command) or len(pauses) == 2:
            return None
        if refusal is None:
            raise Cut(b"* BYE [LIMIT] Rate limit hit.\r\n")
        return b"%s %s\r\n" % (tag, refusal)

    proxy.answer = throttle
    assert (remote.sync()["fetched"], len(pauses), len(proxy.sent(BODY))) == (8, 2, 3)


def test_throttling_that_lasts_ends_the_sync(remote, user, proxy, pauses):
    for folder in "ABCD":
        user.add(folder, raw(), raw())
    proxy.refuse(BODY, b"[LIMIT] slow down")
    outcome = remote.run("sync")
    assert (outcome.code, "is throttling" in outcome.err, pauses) == (1, True, [1, 4, 10, 30, 1, 1])
    proxy.reset()
    assert remote.sync()["fetched"] == 8


def test_a_server_that_refuses_every_message_is_not_asked_for_each(remote, user, proxy):
    user.add("A", *(raw() for _ in range(40)))
    proxy.refuse(BODY)
    assert (remote.sync()["unavailable"], len(proxy.sent(BODY))) == (40, patience.MOST_FAILURES)


def test_mail_that_slides_out_of_yahoos_window_is_not_taken_for_deleted(remote, user, proxy):
    user.add("A", *(raw(f"m{number}") for number in range(1, 4)))
    proxy.always = lambda response: advertising(b"MESSAGELIMIT=2", response)
    remote.sync()
    # To a client, mail that has slid out looks just like this.
    user.delete("A", "SUBJECT", "m1")
    user.add("A", raw("m4"))
    assert "only the newest 3 messages" in remote.run("sync").err
    assert remote.mirror()["A"] == ["m1", "m2", "m3", "m4"]
    assert "only the newest 3 messages" in remote.rows("folders")[0]["why"]
    assert not proxy.sent(rb"SEARCH 1:3|FETCH \d+,\d+,")
    # The folder has shrunk, so the window has room for all that there is.
    user.delete("A", "SUBJECT", "m2")
    assert "newest" not in remote.rows("folders")[0]["why"]
    assert remote.mirror()["A"] == ["m3", "m4"]


def test_a_window_that_the_count_betrays_is_told_at_once(remote, user, proxy):
    user.add("A", raw())
    proxy.always = lambda response: advertising(b"MESSAGELIMIT=1000", response.replace(b"MESSAGES 1", b"MESSAGES 9"))
    assert "In A, the server seems to show only the newest" in remote.run("sync").err


@pytest.mark.parametrize("verb", [b"LOGIN", b"NAMESPACE", b"STATUS"])
def test_outlook_with_imap_switched_off(remote, proxy, verb):
    refusal = b"%s BAD User is authenticated but not connected.\r\n"
    proxy.answer = lambda tag, command: refusal % tag if command.startswith(verb) else None
    outcome = remote.run("sync")
    assert (outcome.code, "IMAP may be switched off" in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (b"%s NO [ALERT] Use an app password: https://example.org/1", "Use an app password: https://example.org/1"),
        (b"* NO [ALERT] Sign in on the web\r\n%s NO failed", "Sign in on the web"),
        ("%s NO Gesperrt\x1b[2J für\u202e heute".encode(), "Gesperrt [2J für heute"),
        (b"%s BAD no such command: LOGIN " + PASSWORD.encode(), "no such command: LOGIN …"),
        (b"* BYE Locked until noon\r\n%s NO failed", 'later. The server says: "Locked until noon"'),
        (b"%s BAD cut short: " + PASSWORD[:12].encode(), "refused the password"),
    ],
)
def test_the_servers_words_at_sign_in_are_shown_as_text_without_the_secret(remote, proxy, reply, shown):
    proxy.answer = lambda tag, command: reply % tag + b"\r\n" if command.startswith(b"LOGIN") else None
    error = remote.run("sync").err
    assert (shown in error, PASSWORD[:8] in error) == (True, False)


def test_an_alert_is_shown_once_though_the_sign_in_works(remote, proxy):
    proxy.rewrite = lambda command, response: b"* OK [ALERT] Mailbox is 95% full\r\n" * bool(command) + response
    outcome = remote.run("sync")
    assert (outcome.code, outcome.err.count("Mailbox is 95% full")) == (0, 1)


@pytest.mark.parametrize(("name", "sent"), [("al(ice", b'"al(ice"'), ("DOM\\a *", b'"DOM\\\\a *"')])
def test_a_user_name_is_quoted_where_it_must_be(configure, user, proxy, tmp_path, name, sent):
    proxy.alter = lambda command: command.replace(b"LOGIN %s " % sent, b"LOGIN %s " % user.name.encode())
    assert configure(user.section(tmp_path, port=proxy.port, user=name)).sync()["folders"] == 1


def test_news_before_the_answer_to_idle_is_news(remote, proxy):
    proxy.rewrite = lambda command, response: b"* 1 EXISTS\r\n" * response.startswith(b"+") + response
    events = mailbox_events(configured_accounts(load_config(remote.options[1]))["work"])
    assert [next(events) for _ in range(3)] == [True] * 3
    events.close()
    assert len(proxy.sent(b"LOGIN")) == 1


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (rb'\("attachment" \([^()]*\)\)', b"(NIL NIL)"),
        (rb'\("attachment" \([^()]*\)\)', b'("attachment" 7)'),
        (rb'"application" "zip"', b"NIL NIL"),
        (rb'"base64"', b"64"),
        (rb' "mixed"', b" NIL"),
        (rb"BODYSTRUCTURE .*", b"BODYSTRUCTURE NIL)\r"),
        (rb"BODYSTRUCTURE \(", b"BODYSTRUCTURE (()"),
        (rb"BODY\[1]<0>", b"BODY[9]<0>"),
    ],
)
def test_a_large_message_with_an_odd_structure_is_read(remote, user, proxy, usual, odd):
    message, changed = letter("large", "The text."), []
    message.add_attachment(bytes(60_000), "application", "zip", filename="a.zip")
    user.add("A", message.as_bytes())

    def rewrite(command, response):
        changed.extend(re.findall(usual, response))
        return re.sub(usual, odd, response)

    proxy.rewrite = rewrite
    assert (remote.sync()["fetched"], remote.mirror()["A"], bool(changed)) == (1, ["large"], True)


def test_names_that_need_no_quotes_and_lines_that_make_no_sense(remote, user, proxy):
    for name in ("007", "NIL", "Two words", "Tax[2023"):
        user.add(name, raw(name))

    def odd(response):
        nonsense = b'* LIST (\\Oops "/\r\n\r\n' * response.startswith(b"* LIST")
        return nonsense + response.replace(b'"Two words"', b"Two words")

    proxy.always = odd
    assert remote.sync()["fetched"] == 4
    remote.rows("move", remote.id_of("Tax[2023"), "--to", "New[", "--create")
    remote.rows("undo")
    assert remote.mirror()["Tax[2023"] == ["Tax[2023"]


def test_a_folder_that_is_opened_read_only_does_not_stop_the_batch(remote, user, proxy):
    for name in "ABC":
        user.add(name, raw(name))
    remote.sync()
    proxy.rewrite = lambda command, response: response.replace(
        b"READ-WRITE", b"READ-ONLY" if command == b'SELECT "A"' else b"READ-WRITE"
    )
    outcome = remote.run("move", remote.id_of("A"), remote.id_of("B"), "--to", "C")
    assert ("only read" in outcome.out, user.subjects()["C"]) == (True, ["B", "C"])


def test_what_clients_leave_under_their_own_prefix_is_no_topic(remote, user):
    for name in ("[Imap]/Trash", "[Imap]/Sent", "[Imap]/Drafts", "[Mailbox]/Later", "[Gmail]Trash", "[Work]/Tax"):
        user.add(name, raw())
    assert [row["folder"] for row in remote.rows("folders") if row["role"] == "topic"] == ["[Work]/Tax"]


def test_proton_keeps_own_folders_under_one(remote, user, proxy):
    for name in ("Tax", "Archive", "2023", "2023/Tax", "To do/Calls"):
        user.add(f"Folders/{name}", raw(name))
    user.add("Labels/Red")
    rows = {row["folder"]: row["why"] for row in remote.rows("folders") if row["role"] == "topic"}
    assert rows == {"Folders/2023/Tax": "one topic with Folders/Tax", "Folders/Tax": "one topic with Folders/2023/Tax"}
    proxy.refuse(rb'CREATE "(?!Folders/)')
    for name in ("Tax", "Archive"):
        remote.rows("move", remote.id_of(name), "--to", "New", "--create")
    assert user.subjects()["Folders/New"] == ["Archive", "Tax"]
    assert {row["actor"] for row in remote.rows("history")} == {"mailaudit"}


def test_proton_bridges_own_certificate_and_labels(configure, user, tmp_path):
    for name in ("Folders/Tax", "Labels/Red"):
        user.add(name, raw())
    pinned = {"host": "127.0.0.1", "port": user.server.plain_port, "security": "starttls"}
    proton = configure(user.section(tmp_path, ca_file=str(user.server.certificates.cert_file), **pinned))
    assert [row["folder"] for row in proton.rows("folders") if row["role"] == "topic"] == ["Folders/Tax"]
