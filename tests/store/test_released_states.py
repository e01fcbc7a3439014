"""What each release stored, made by that release itself (see released/freeze.py), still works."""

import httpx
import pytest

from mailaudit.accounts.labels import Labels
from mailaudit.config import Account
from mailaudit.demo.mailbox import generate
from mailaudit.find.search import Wanted, search
from mailaudit.findings.open import open_findings
from mailaudit.findings.records import LastAudit
from mailaudit.learning.lessons import lessons_of
from mailaudit.store.account import open_account
from mailaudit.store.upgrade.migrations import MIGRATIONS
from released import frozen
from support.command import Installation
from support.server import free_port, is_listening, wait_until

FIRST_RELEASED = 3
WITH_A_PLAN = [directory for directory in frozen.FORMATS if frozen.read(directory, "release")["format"] >= 5]
# Anything of a message but its header.
BODIES = rb"(BODY|BINARY)(\.PEEK)?\[(\]|\d|TEXT)|RFC822(\.TEXT)?[ )]"


@pytest.fixture(params=frozen.FORMATS, ids=lambda directory: directory.name)
def answered(request, remote, user):
    """What the release answered. Its state is now `remote`'s, and its mail the user's."""
    frozen.thaw(request.param, remote.state, user)
    assert frozen.format_of(remote.state) == frozen.read(request.param, "release")["format"]
    return frozen.read(request.param, "answered")


def lost(then, now):
    """The rows that have no match now. Rows may gain keys."""
    return [old for old in then if not any(old.items() <= new.items() for new in now)]


def ids(rows):
    return {row["id"] for row in rows}


def open_ids(remote):
    """As stored, without a new audit."""
    with open_account(remote.state, "work") as store:
        return {finding.envelope.id for finding in open_findings(store).findings}


def reported_but_for_the_rejections(remote):
    """This owner has turned down most findings, which makes a new audit warier of all."""
    remote.query("UPDATE findings SET outcome = NULL WHERE outcome = 'rejected'")
    return ids(remote.rows("audit"))


def places(user):
    return {(folder, header) for folder, messages in user.contents().items() for _, _, header in messages.values()}


def changes(before, after, moves):
    """(Message-ID, source, target) of each message that is somewhere else."""
    assert len(before) == len(after)
    names = {f"<{move['message_id']}>".encode(): move["message_id"] for move in moves}
    sources = {header: folder for folder, header in before - after}
    return sorted(
        (
            next((name for mark, name in names.items() if b"Message-ID: " + mark in header), "another"),
            sources[header],
            target,
        )
        for target, header in after - before
    )


def test_each_released_format_has_a_frozen_state():
    """Only the newest format can be unreleased."""
    frozen_formats = {frozen.read(directory, "release")["format"] for directory in frozen.FORMATS}
    assert frozen_formats >= set(range(FIRST_RELEASED, len(MIGRATIONS)))


def test_every_note_becomes_a_sound_record(answered, remote):
    with open_account(remote.state, "work") as store:
        records, damaged = store.records.read_all()
    assert (damaged, records[LastAudit].proposals[0].name) == ([], answered["advice"][0]["name"])
    assert remote.query("SELECT name FROM sqlite_schema WHERE name IN ('notes', 'texts')") == []


def test_upgraded_mail_is_found_and_leaves_the_index_whole(answered, remote):
    with open_account(remote.state, "work") as store:
        numbers = list(store.search.newest_first())
        for number, message in zip(numbers[::20], store.messages.read(numbers[::20]), strict=True):
            assert number in search(
                store, Wanted(f"{message.envelope.subject} {message.text[:200].rpartition(' ')[0]}")
            )
    # The sync reads some of it anew.
    remote.sync()
    with open_account(remote.state, "work") as store:
        # One at a time, since the index is simply emptied when most of its mail goes.
        for number in (numbers := list(store.search.newest_first()))[1:]:
            store.messages.drop([number])
        [last] = store.messages.read(numbers[:1])
        store.database.execute("CREATE VIRTUAL TABLE temp.left_over USING fts5vocab (main, words, instance)")
        left = store.database.column("SELECT doc FROM left_over")
        assert (
            len(numbers) > 100
            and set(left) == {numbers[0]}
            and list(search(store, Wanted(last.envelope.subject))) == numbers[:1]
        )


@pytest.mark.parametrize("release", WITH_A_PLAN, ids=lambda directory: directory.name)
def test_an_edited_plan_is_kept_and_applied_by_its_number(release, remote, user):
    frozen.thaw(release, remote.state, user, "state-with-plan")
    edited = frozen.read(release, "plan")
    rows = remote.rows("organise", edited["folder"])
    assert {row["name"]: sorted(ids(row["messages"])) for row in rows} == edited["proposals"]
    before, moves = places(user), remote.rows("apply", rows[0]["plan"], "--yes")
    assert {(move["id"], move["target"]) for move in moves} == {
        (id_, name) for name, members in edited["proposals"].items() for id_ in members
    }
    assert changes(before, places(user), moves) == sorted(
        (move["message_id"], edited["folder"], move["target"]) for move in moves
    )


def test_it_opens_as_it_was_left(answered, remote):
    assert lost([answered["status"]], [remote.status()]) == []
    for command in ("keep", "undo", "pair"):
        assert lost(answered[f"{command} --list"], remote.rows(command, "--list")) == []


def test_nothing_is_fetched_again(answered, remote, user, proxy):
    before, result = user.contents(), remote.sync()
    assert (result["fetched"], result["recognised"], result["removed"], result["problems"]) == (0, 0, 0, {})
    assert {row["id"]: row["folder"] for row in remote.rows("audit", "--all")} == answered["folders"]
    assert not proxy.sent(BODIES)
    assert user.contents() == before
    user.add_letters(generate(seed=1)[:1])
    assert remote.sync()["fetched"] == 1
    assert len(proxy.sent(BODIES)) == 1
    with open_account(remote.state, "work") as store:
        assert not store.has_queued_upgrade()


def test_an_excluded_folder_that_was_renamed_under_format_3_stays_unread(configure, user, tmp_path):
    installation = configure(user.section(tmp_path, exclude=["Diary"]))
    frozen.thaw(frozen.HERE / "format-3", installation.state, user)
    user.add("Thoughts", generate(seed=1)[0].raw)
    assert [installation.sync()["fetched"] for _ in range(2)] == [0, 0]
    assert any("Thoughts is not read" in problem for problem in installation.status()["problems"])


def test_a_stored_message_that_moves_is_recognised_without_its_body(answered, remote, user, proxy):
    finding = answered["findings"][0]
    user.move(finding["folder"], "INBOX", "HEADER", "Message-ID", finding["message_id"])
    assert (remote.sync()["recognised"], proxy.sent(BODIES)) == (1, [])


def test_answers_stay_in_force_and_open_findings_open(answered, remote, tmp_path):
    assert open_ids(remote) == ids(answered["findings"])
    reported, excused = ids(remote.rows("audit")), answered["out of place, but answered"]
    assert [name for name, id_ in excused.items() if id_ in reported] == []
    assert ids(answered["findings"]) <= reported_but_for_the_rejections(remote)
    assert lost(answered["keep --list"], remote.rows("keep", "--list")) == []
    # It is the answers that keep them quiet.
    unanswered = Installation(tmp_path / "fresh", *remote.options)
    assert set(excused.values()) <= ids(unanswered.rows("audit"))


def test_a_refiling_still_teaches(answered, remote, tmp_path):
    refiled = answered["refiled"]
    (tmp_path / "next.eml").write_text(refiled["the next of its kind"])

    def confidence(installation):
        [row] = installation.rows("suggest", tmp_path / "next.eml")
        return sum(
            suggestion["confidence"] for suggestion in row["suggestions"] if suggestion["folder"] == refiled["target"]
        )

    taught, untaught = confidence(remote), confidence(Installation(tmp_path / "fresh", *remote.options))
    # Five later issues are still in the old folder, so the new one only gains.
    assert taught > 1.3 * untaught
    with open_account(remote.state, "work") as store:
        labels = Labels.read(store, Account(mailbox=remote.state))
        issues = remote.query("SELECT id FROM messages WHERE subject LIKE 'Museum newsletter %' ORDER BY subject")
        lessons = lessons_of(store, labels, issues, store.now())
    weights = [
        {labels.topics[label].name: weight for label, weight in lessons[issue].labels.items()} for issue in issues
    ]
    assert weights == [{refiled["target"]: 3}] * 3 + [{"School": 1}] * 5


def test_the_digest_tells_only_what_is_new(answered, remote, user):
    news = next(
        letter for letter in generate(seed=1) if letter.folder == "Money/Tax" and letter.alone and letter.fault == "ok"
    )
    user.add("Clients/Kestrel Cycles", news.raw)
    assert remote.rows("digest")[0]["delivered"]
    told, telling = (digest.get_body("plain").get_content() for digest in user.digests())
    [new] = (row["id"] for row in remote.rows("audit") if row["message_id"] == news.message_id)
    assert new in telling
    for known in (*ids(answered["findings"]), *(row["name"] for row in answered["advice"])):
        assert known in told
        assert known not in telling


def test_the_token_opens_the_bridge(answered, configure, user, tmp_path):
    port = free_port()
    installation = configure(f'{user.section(tmp_path)}[digest]\ndeliver = "none"\n[bridge]\nport = {port}\n')

    def findings(token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.get(f"http://127.0.0.1:{port}/api/v1/findings", headers=headers, timeout=60, trust_env=False)

    with installation.daemon():
        wait_until(lambda: is_listening(port), "the bridge listens")
        assert ids(answered["findings"]) <= ids(findings(answered["token"]).raise_for_status().json()["findings"])
        assert findings(answered["token"][::-1]).status_code == 401


@pytest.mark.parametrize("which", ["the last", "an earlier one"])
def test_a_batch_of_moves_can_be_undone(answered, remote, user, which):
    moves = answered["undo --list"]
    batch = moves[-1 if which == "the last" else 0]["batch"]
    undone, left = ([move for move in moves if (move["batch"] == batch) == chosen] for chosen in (True, False))
    before = places(user)
    remote.rows("undo", *(() if which == "the last" else ("--batch", batch)))
    assert changes(before, places(user), moves) == sorted(
        (move["message_id"], move["target"], move["source"]) for move in undone
    )
    listed = remote.rows("undo", "--list")
    assert (lost(left, listed), lost(undone, listed)) == ([], undone)
    assert open_ids(remote) == ids(answered["findings"]) | ids(undone)
    assert ids(undone) <= reported_but_for_the_rejections(remote)
