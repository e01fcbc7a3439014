"""Imitations of the big providers, played by a proxy in front of Dovecot."""

import re
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from mailaudit.accounts.workspace import configured_accounts
from mailaudit.config import load_config
from mailaudit.sources import notes
from mailaudit.sources.imap import throttle as patience
from mailaudit.sources.imap.watch import mailbox_events
from mailaudit.store.account import open_account
from mailaudit.store.events import Change
from mailaudit.sync import listings
from mailaudit.sync import run as sync
from support.mail import deliver, letter, raw
from support.proxy import Cut
from support.server import PASSWORD
from support.yahoo import YahooProxy

BODY = rb"BODY\.PEEK\[\]"
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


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
    proxy.refuse(BODY, b"no such message")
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


def test_icloud_finds_marked_mail_that_it_does_not_count(remote, user, proxy):
    user.add("A", raw("ghost"), flags=[b"\\Deleted"])
    user.add("A", raw("one"), raw("two"))
    proxy.always = lambda response: response.replace(b"* 3 EXISTS", b"* 2 EXISTS").replace(b"MESSAGES 3", b"MESSAGES 2")
    remote.sync()
    assert remote.mirror()["A"] == ["one", "two"]


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(lambda uids: b"".join(b"* SEARCH %s\r\n" % uid for uid in uids), id="mox"),
        pytest.param(
            lambda uids: b'* ESEARCH (TAG "x") UID%s\r\n' % (b" ALL " * bool(uids) + b",".join(uids)), id="rev2"
        ),
        pytest.param(lambda uids: b"* SEARCH %s (MODSEQ 9)\r\n" % b" ".join(uids), id="with a mod-sequence"),
    ],
)
def test_a_search_is_answered_in_any_form(remote, user, proxy, answer):
    user.add("A", raw("one"), raw("two"), raw("marked"))
    user.mark_deleted("A", "SUBJECT", "marked")
    proxy.always = lambda response: answer(response.split()[2:]) if response.startswith(b"* SEARCH") else response
    remote.sync()
    remote.rows("move", remote.id_of("one"), remote.id_of("two"), "--to", "B", "--create")
    assert remote.mirror() == {"INBOX": [], "A": [], "B": ["one", "two"]}


def test_netease_opens_folders_only_for_a_client_that_names_itself(remote, user, proxy):
    user.add("A", raw())
    refusal = b"%s NO EXAMINE Unsafe Login. Please contact kefu@188.com for help\r\n"
    proxy.answer = lambda tag, command: refusal % tag if b"EXAMINE" in command and not proxy.sent(b"^ID ") else None
    assert (remote.sync()["fetched"], proxy.sent(b"^ID ")) == (1, [b'ID ("name" "mailaudit")'])


def test_a_server_that_refuses_id_and_enable_is_read(remote, user, proxy):
    user.add("A", raw())
    proxy.refuse(rb"^(ID|ENABLE) ", b"no")
    assert remote.sync()["fetched"] == 1


@pytest.mark.parametrize("where", ["server", "disk"])
def test_apples_notes_are_not_read_and_mail_beside_them_is(remote, user, local, mail, where):
    messages = [raw("PIN", X_Uniform_Type_Identifier="com.apple.mail-note"), raw("Lecture")]
    for message in messages:
        user.add("Notes", message) if where == "server" else deliver(mail / "Notes", message)
    mine = remote if where == "server" else local
    mine.sync()
    assert mine.query("SELECT subject FROM messages") == ["Lecture"]


@pytest.mark.parametrize("where", ["server", "disk"])
def test_notes_that_were_stored_as_mail_are_not_said_to_be_deleted(remote, user, local, mail, where, monkeypatch):
    def add(message):
        user.add("Notes", message) if where == "server" else deliver(mail / "Notes", message)

    mine = remote if where == "server" else local
    add(raw("PIN", X_Uniform_Type_Identifier="com.apple.mail-note"))
    with monkeypatch.context() as as_released:
        as_released.setattr(notes, "_NAMES", ())
        assert mine.sync()["fetched"] == 1
    add(raw("Lecture"))
    assert (mine.sync()["removed"], mine.mirror()["Notes"]) == (0, ["Lecture"])
    assert mine.query("SELECT kind FROM events") == ["arrived"]


@pytest.mark.parametrize("words", [b"Server Unavailable. 15\r\n", b"* BYE Server Unavailable. 15\r\n"])
def test_exchange_throttles_without_a_tag(remote, user, proxy, pauses, words):
    user.add("A", raw(), raw())

    def throttle(tag, command):
        if re.search(BODY, command) and len(pauses) < 2:
            raise Cut(words)

    proxy.answer = throttle
    assert (remote.sync()["fetched"], pauses, len(proxy.sent(b"LOGIN"))) == (2, [15, 15], 3)


def test_yahoo_under_load_is_waited_for_and_a_bad_message_is_not(remote, user, proxy, pauses):
    user.add("A", *(raw() for _ in range(20)))
    words = b"[UNAVAILABLE] UID FETCH Server error while fetching messages"
    proxy.refuse(BODY, words)
    outcome = remote.run("sync")
    assert (outcome.code, "is throttling" in outcome.err, pauses) == (1, True, [1, 4, 10, 30])
    pauses.clear()
    proxy.refuse(rb"FETCH [\d,]*20\b.*" + BODY, words)
    synced = remote.sync()
    assert (synced["fetched"], synced["unavailable"], pauses) == (19, 1, [])


def test_zohos_mod_sequence_of_19_digits_shows_a_mark(remote, user, proxy):
    proxy.always = lambda response: re.sub(
        rb"HIGHESTMODSEQ (\d+)", lambda found: b"HIGHESTMODSEQ %d" % (1706092971947030001 + int(found[1])), response
    )
    user.add("A", raw("one"), raw("marked"))
    remote.sync()
    user.mark_deleted("A", "SUBJECT", "marked")
    remote.sync()
    assert remote.mirror()["A"] == ["one"]


@pytest.mark.parametrize("was_partly_done", [False, True])
def test_a_throttled_move_is_sent_again_unless_it_has_left_a_trace(remote, user, proxy, pauses, was_partly_done):
    user.add("A", raw("one"))
    user.add("B")
    remote.sync()

    def throttle(tag, command):
        if not command.startswith(b"UID MOVE") or len(pauses) == 2:
            return None
        if was_partly_done:
            user.copy("A", "B")
        return tag + b" NO Server Unavailable. 15\r\n"

    proxy.answer = throttle
    remote.run("move", remote.id_of("one"), "--to", "B")
    assert (user.subjects()["B"], len(proxy.sent(b"UID MOVE"))) == (["one"], 1 if was_partly_done else 3)


@pytest.mark.parametrize(("offered", "told"), [(b"AUTH=PLAIN", ""), (b"AUTH=XOAUTH2", "with --oauth")])
def test_no_login_is_sent_where_it_is_disabled(remote, proxy, offered, told):
    proxy.always = lambda response: re.sub(rb"AUTH=PLAIN( AUTH=\w+)*", b"LOGINDISABLED " + offered, response)
    outcome = remote.run("sync")
    assert (outcome.code, told in outcome.err, proxy.sent(b"^LOGIN")) == (bool(told), True, [])


@pytest.mark.parametrize("start", [b"* ", b""], ids=["home.pl", "Exchange"])
def test_a_copyuid_without_its_ok_confirms_the_move(remote, user, proxy, start):
    user.add("A", raw("one"))
    remote.sync()
    proxy.always = lambda response: re.sub(rb"^\* OK (\[COPYUID [^]]*]).*\r", start + rb"\1\r", response)
    remote.rows("move", remote.id_of("one"), "--to", "B", "--create")
    assert (remote.mirror()["B"], len(proxy.sent(b"UID MOVE"))) == (["one"], 1)


@pytest.mark.parametrize("offers", [b"UIDONLY PARTIAL", b"UIDONLY"])
def test_uidonly_lifts_the_window_and_what_it_uncovers_has_not_arrived(configure, user, tmp_path, offers):
    subjects = [f"m{number}" for number in range(1, 6)]
    for folder in ("INBOX", "A"):
        user.add(folder, *map(raw, subjects), arrived=LONG_AGO)
    user.mark_deleted("A", "SUBJECT", "m2")
    with YahooProxy(user.server, b"") as yahoo:
        mine = configure(user.section(tmp_path, port=yahoo.port))
        assert "only the newest 2" in mine.run("sync").err
        # The window moves down as mail leaves it.
        user.delete("INBOX", "SUBJECT", "m5")
        mine.sync()
        assert mine.mirror() == {"INBOX": ["m3", "m4"], "A": ["m4", "m5"]}
        yahoo.offers = offers
        for folder in ("INBOX", "A"):
            user.add(folder, raw("new"))
        assert "newest" not in mine.run("sync").err + str(mine.rows("folders"))
        assert mine.mirror() == {"INBOX": [*subjects[:4], "new"], "A": ["m1", *subjects[2:], "new"]}
        assert bool(yahoo.sent(b"PARTIAL")) == (b"PARTIAL" in offers)
    with open_account(mine.state, "work") as store:
        assert [event.kind for event in store.events.after(0)].count(Change.ARRIVED) == 2


@pytest.mark.parametrize("offered", ["QRESYNC", "CONDSTORE"])
def test_a_large_folder_is_asked_only_for_what_has_changed(remote, user, proxy, monkeypatch, offered):
    def searches_after(change):
        change()
        proxy.commands.clear()
        remote.sync()
        assert remote.mirror()["A"] == sorted(
            re.search(rb"Subject: (\w+)", message)[1].decode() for message in user.whole("A", "UNDELETED")
        )
        return bool(proxy.sent(b"SEARCH"))

    monkeypatch.setattr(listings, "FOLLOWED_BY_CHANGES", 2)
    proxy.always = lambda response: response if offered == "QRESYNC" else response.replace(b" QRESYNC", b"")
    assert searches_after(lambda: user.add("A", *(raw(f"m{number}") for number in range(6))))
    assert not searches_after(lambda: user.flag("A", b"\\Seen", "SUBJECT", "m0"))
    assert not searches_after(lambda: user.add("A", raw("new")))
    swapped = searches_after(lambda: (user.delete("A", "SUBJECT", "m1"), user.add("A", raw("newer"))))
    assert swapped == (offered == "CONDSTORE")
    assert not searches_after(lambda: user.mark_deleted("A", "SUBJECT", "m2"))
    assert searches_after(lambda: user.delete("A", "SUBJECT", "m3"))
    assert searches_after(lambda: user.renumber("A"))


@pytest.mark.parametrize(("beside", "name"), [("Starred", "Tax"), ("Other", "Folders/Tax")], ids=["Proton", "any"])
def test_a_script_names_a_folder_as_proton_does(remote, user, beside, name):
    user.add("Folders/Tax", raw())
    user.add(beside)
    remote.rows("rules", "add", "--from", "@tax.example", "--into", "Folders/Tax")
    assert f'fileinto "{name}";' in remote.run("rules", "--sieve").out
