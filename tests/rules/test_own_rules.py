"""What the owner says: rules, and closed folders."""

import email.header
import shutil
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mailaudit.accounts.conditions import Conditions
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.cli.options import Scope
from mailaudit.folders.claims import claim_in
from mailaudit.mail.reader import read_message
from mailaudit.rules.change import add_rule, drop_rule
from mailaudit.rules.listing import owners_rules
from mailaudit.rules.sieve import sieve_script
from support.bank import BANK, statement
from support.command import Installation
from support.mail import deliver, raw
from support.server import wait_until
from support.sieve import destinations

SHOP = "orders@shop.example"


def add(remote, *options):
    [row] = remote.rows("rules", "add", *options)
    return row


def own(remote):
    return [row for row in remote.rows("rules") if row["by"] == "you"]


def suggested(remote, message):
    [row] = remote.run("suggest", "-", "--format", "jsonl", stdin=message.decode()).rows
    return [(best["folder"], best["sure"]) for best in row["suggestions"]]


def test_always_put_this_sender_there(remote, user):
    user.add("Shop", raw("first", sender=SHOP))
    user.add("INBOX", raw("old", sender=SHOP), raw("other"))
    made = add(remote, "--from", f"The Shop <{SHOP.upper()}>", "--into", "shop")
    assert (made["from"], made["folder"], made["matches"], made["to_gather"]) == (SHOP, "Shop", 2, 1)
    assert suggested(remote, raw(sender=SHOP)) == [("Shop", True)]
    user.add("INBOX", raw("new", sender=SHOP), raw("near", sender=f"no{SHOP}"))
    remote.sync()
    assert user.subjects() == {"INBOX": ["near", "old", "other"], "Shop": ["first", "new"]}
    [[move]] = [row["moves"] for row in remote.rows("find", "new")]
    assert (move["source"], move["target"], move["actor"], move["rule"]) == ("INBOX", "Shop", "automatic", made["rule"])

    remote.rows("undo")
    remote.sync()
    assert user.subjects()["Shop"] == ["first"]
    assert own(remote)[0]["record"] == "It filed 1 message in the last 30 days, and you took 1 out again."
    gathered = remote.rows("rules", "gather", made["rule"], "--apply")
    assert {row["subject"]: row["stays"] for row in gathered} == {"old": None, "new": "you took it back"}

    user.rename("Shop", "Läden")
    user.add("INBOX", raw("renamed", sender=SHOP))
    remote.sync()
    [dropped] = remote.rows("rules", "drop", made["rule"])
    user.add("INBOX", raw("meanwhile", sender=SHOP))
    remote.sync()
    assert (own(remote), remote.run("rules", "drop", made["rule"]).code) == ([], 2)
    assert "Restored rule" in remote.run("undo", "--batch", dropped["batch"]).out
    user.add("INBOX", raw("restored", sender=SHOP))
    remote.sync()
    assert user.subjects()["Läden"] == ["first", "old", "renamed", "restored"]
    assert "Made rule" in remote.run("history").out


def test_a_daemon_files_by_rule_after_a_restart_and_a_second_machine_does_not(configure, user, tmp_path):
    remote = configure(user.section(tmp_path) + '[digest]\ndeliver = "none"\n[bridge]\nenabled = false\n')
    user.add("Shop", raw("first", sender=SHOP))
    add(remote, "--from", "@shop.example", "--into", "Shop")
    other = Installation(shutil.copytree(remote.state, tmp_path / "other"), *remote.options)
    for subject in ("one", "two"):
        with remote.daemon():
            user.add("INBOX", raw(subject, sender=SHOP))
            wait_until(lambda: subject in user.subjects()["Shop"], "it is filed", 40)  # noqa: B023
    assert sum(bool(claim_in(folder)) for folder in user.subjects()) == 1
    user.add("INBOX", raw("three", sender=SHOP))
    assert "another machine" in other.run("sync").err
    assert "another machine" in own(other)[0]["problem"]
    assert user.subjects()["INBOX"] == ["three"]
    assert other.run("autofile", "--resume").code == 0
    user.add("INBOX", raw("four", sender=SHOP))
    other.sync()
    assert "four" in user.subjects()["Shop"]


@pytest.mark.in_memory
def test_a_wrong_rule_gets_a_clear_answer_and_changes_nothing(remote, user):
    user.add("Shop", *(raw(f"Order {number}", sender=SHOP) for number in range(20)))
    user.add("Old", raw("Order"))
    remote.rows("folders", "close", "Old")
    before = (user.subjects(), own(remote))
    for options, words in [
        (["--from", SHOP, "--into", "Shopp"], "Did you mean 'Shop'?"),
        (["--into", "Shop"], "would match every message"),
        (["--subject", " ", "--from", SHOP, "--into", "Shop"], "would match every message"),
        (["--to", "me@example.org", "--into", "New", "--create"], "nearly everything: it matches 21 of your 21"),
        (["--subject", "r", "--into", "Shop"], "nearly everything"),
        (["--from", "@", "--into", "Shop"], "not one address"),
        (["--from", "shop.example", "--into", "Shop"], "@example.org for a domain"),
        (["--from", SHOP], "either --into FOLDER or --leave"),
        (["--from", SHOP, "--into", "INBOX"], "is an inbox"),
        (["--from", SHOP, "--into", "Old"], "Old is closed"),
    ]:
        refused = remote.run("rules", "add", *options)
        assert (refused.code, words in refused.err) == (2, True), refused.err
    assert (user.subjects(), own(remote)) == before
    first, again = (add(remote, "--from", SHOP, "--into", "Shop") for _ in range(2))
    assert (again["rule"], again["batch"], len(own(remote))) == (first["rule"], None, 2)
    assert "You have that already" in remote.run("rules", "add", "--from", SHOP, "--into", "Shop").out
    assert add(remote, "--subject", "r", "--into", "New", "--create", "--anyway")["folder"] == "New"


@pytest.mark.in_memory
def test_the_narrower_rule_holds_and_then_the_newer(remote, user):
    for folder in "ABCD":
        user.add(folder, raw(folder))
    add(remote, "--from", SHOP, "--subject", "invoice", "--into", "A")
    add(remote, "--from", SHOP, "--into", "D")
    add(remote, "--from", SHOP, "--into", "B")
    add(remote, "--from", "boss@shop.example", "--leave")
    add(remote, "--from", "@shop.example", "--into", "C")
    listed = own(remote)
    assert [(row["order"], row["folder"]) for row in listed] == [(1, "A"), (2, None), (3, "B"), (4, "D"), (5, "C")]
    assert "rule 3 comes first" in listed[3]["problem"]
    senders = {"INVOICE": SHOP, "order": SHOP, "boss": "boss@shop.example", "ad": "ads@shop.example"}
    user.add("INBOX", *(raw(subject, sender=sender) for subject, sender in senders.items()))
    remote.sync()
    assert user.subjects() == {
        "INBOX": ["boss"],
        "A": ["A", "INVOICE"],
        "B": ["B", "order"],
        "C": ["C", "ad"],
        "D": ["D"],
    }


def test_a_rule_says_that_its_folder_is_gone_and_spares_flagged_mail(remote, user):
    user.add("Shop", raw("first", sender=SHOP))
    user.add("Other", raw("other"))
    add(remote, "--from", "@shop.example", "--into", "Other")
    add(remote, "--from", SHOP, "--into", "Shop")
    with user.client() as client:
        client.delete_folder("Shop")
        client.append("INBOX", raw("flagged", sender="ads@shop.example"), [b"\\Flagged"])
    user.add("INBOX", raw("new", sender=SHOP))
    assert "files nothing, since Shop is gone" in remote.run("sync").err
    assert user.subjects() == {"INBOX": ["flagged", "new"], "Other": ["other"]}
    assert own(remote)[0]["problem"] == "It files nothing, since Shop is gone."
    assert any("files nothing, since Shop is gone" in advice for advice in remote.status()["advice"])
    assert destinations(remote.run("rules", "--sieve").out, [raw(sender=SHOP)]) == [["INBOX"]]


def test_that_project_is_closed(filed, remote, user):
    user.add("INBOX", statement(100))
    [shown] = remote.rows("sort")
    assert (shown["suggested"], shown["ticked"]) == (BANK, True)
    [closed] = remote.rows("folders", "close", BANK)
    assert remote.rows("folders", "close", BANK)[0]["batch"] is None
    assert remote.rows("apply", shown["plan"]) == []
    user.rename(BANK, "Former bank")
    assert [row["folder"] for row in remote.rows("folders") if row["closed"]] == ["Former bank"]
    assert not any(folder == "Former bank" or is_sure for folder, is_sure in suggested(remote, statement(101)))
    assert [row["folder"] for row in remote.rows("rules") if row["folder"] == "Former bank"] == ["Former bank"]
    assert {row["stays"] for row in remote.rows("sort", "Former bank")} == {"its folder is closed"}
    assert all("Former bank" not in row["suggestions"] for row in remote.rows("sort", "--questions", 3))
    assert remote.rows("folders", "open", "Former bank")[0]["rule"] == closed["rule"]
    assert suggested(remote, statement(101))[0] == ("Former bank", True)
    assert "was not closed" in remote.run("folders", "open", "Former bank").out
    assert remote.run("folders", "close", "INBOX").code == 2


@pytest.mark.in_memory
def test_the_audit_questions_nothing_that_the_owner_has_said(audited, remote):
    def reported():
        return {row["id"] for row in remote.rows("audit")}

    first, second, *_, last = misfiled = [row for row in audited if row["verdict"] == "misfiled"]
    remote.rows("folders", "close", first["folder"])
    remote.rows("folders", "close", second["suggested"])
    closed = {first["folder"], second["suggested"]}
    remaining = [row for row in misfiled if not closed & {row["folder"], row["suggested"]}]
    assert reported() & {row["id"] for row in misfiled} == {row["id"] for row in remaining}
    for folder in closed:
        remote.rows("folders", "open", folder)
    add(remote, "--from", first["from"], "--subject", first["subject"], "--into", first["folder"])
    add(remote, "--from", second["from"], "--subject", second["subject"], "--leave")
    assert reported() & {first["id"], second["id"], last["id"]} == {last["id"]}
    remote.rows("keep", last["id"], "--sender")
    assert [row["does"] for row in own(remote)] == ["leave", "file", "keep_sender"]
    for row in own(remote):
        remote.rows("rules", "drop", row["rule"])
    assert reported() >= {first["id"], second["id"], last["id"]}


def test_a_quiet_folder_is_offered_for_closing_and_a_rule_needs_no_model(local, mail):
    deliver(mail / "Harbour", raw(sent=time.time() - 500 * 86400))
    deliver(mail / "Going", raw(sent=time.time()))
    assert [row["folder"] for row in local.rows("folders") if row["quiet_since"]] == ["Harbour"]
    assert "Harbour: Its newest mail is of" in local.run("rules").out
    local.rows("folders", "close", "Harbour")
    assert "Long quiet" not in local.run("rules").out
    for path in mail.glob("*/cur/*"):
        path.unlink()
    deliver(mail / "INBOX", raw(sender=SHOP))
    assert "only read" in add(local, "--from", SHOP, "--into", "Going")["problem"]
    assert suggested(local, raw(sender=SHOP)) == [("Going", True)]
    assert [(row["suggested"], row["sure"]) for row in local.rows("sort")] == [("Going", True)]


_DOMAINS = ["shop.example", "myshop.example", "mail.shop.example", "shop.example.org"]
_ADDRESSES = [f"{name}@{domain}" for name in ("ann", "joann", "a.b+c") for domain in _DOMAINS]
_LISTS = ["dev.example", "old.dev.example", "dev.example.org"]
_WORDS = ["tax", "Syntax", "Größe", "счёт", "日本語", "請求", 'a"b', "c\\d", "50%", "*", "?", "${x}", "[dev]", "Été"]
_WHO = st.sampled_from(_ADDRESSES + [f"@{domain}" for domain in _DOMAINS] * 2)
_CASES = st.sampled_from([str, str.upper, str.lower, str.title, str.swapcase])
_CONDITIONS = st.fixed_dictionaries(
    {},
    optional={
        "sender": _WHO,
        "recipient": _WHO,
        "list_id": st.sampled_from(_LISTS),
        "subject": st.lists(st.sampled_from(_WORDS), min_size=1, max_size=2).map(" ".join),
    },
).filter(bool)


@st.composite
def _messages(draw):
    def mailbox():
        address = draw(_CASES)(draw(st.sampled_from(_ADDRESSES)))
        return draw(st.sampled_from(["{}", "Ann <{}>", '"ann@shop.example" <{}>', "{} (Ann)"])).format(address)

    subject = " ".join(draw(_CASES)(word) for word in draw(st.lists(st.sampled_from(_WORDS), max_size=6)))
    headers = {
        "From": mailbox(),
        "To": f"{mailbox()},\r\n {mailbox()}",
        "Cc": mailbox() if draw(st.booleans()) else "",
        "List-Id": draw(st.sampled_from(["", "{}", "The list <{}>"])).format(
            draw(_CASES)(draw(st.sampled_from(_LISTS)))
        ),
        "Subject": email.header.Header(subject, "utf-8", 30).encode(linesep="\r\n") if draw(st.booleans()) else subject,
    }
    return ("".join(f"{name}: {value}\r\n" for name, value in headers.items() if value) + "\r\nText\r\n").encode()


def test_rules_and_their_script_choose_the_same_messages(local, mail):
    for folder in "ABC":
        deliver(mail / folder, raw())
    local.sync()
    [work], filed = Scope(state=local.state, mailbox=mail).workspaces(), []

    @settings(max_examples=20)
    @given(
        st.lists(st.tuples(_CONDITIONS, st.sampled_from([*"ABC", None])), min_size=1, max_size=5),
        st.lists(_messages(), min_size=15, max_size=15),
    )
    @example(
        [({"subject": "счёт Größe"}, "A")],
        ["Subject: СЧЁТ GRÖSSE\r\n\r\n".encode(), "Subject: сЧЁт größe\r\n\r\n".encode()],
    )
    @example([({"sender": "@почта.рф"}, "A")], ["From: И <иван@почта.рф>\r\n\r\n".encode()])
    def check(rules, messages):
        for conditions, folder in rules:
            add_rule(work, Conditions(**conditions), folder, anyway=True)
        with work.store() as store:
            book, listed = RuleBook(store), owners_rules(store, work)
        for rule in listed:
            drop_rule(work, rule.number)
        chosen = [book.rule_for(read_message(message).envelope) for message in messages]
        expected = [[rule.path if rule and rule.folder else "INBOX"] for rule in chosen]
        assert destinations(sieve_script(listed), messages) == expected
        filed.extend(rule for rule in chosen if rule and rule.folder)

    check()
    assert len(filed) > 30
