"""An account is its server and user, or its path, whatever the configuration calls it."""

import shutil

import pytest

from mailaudit.digest.records import AnswerableDigests, Edition
from mailaudit.store.account import open_account
from mailaudit.store.database import open_database
from released import frozen
from support.command import Installation
from support.mail import deliver, raw
from support.proxy import Proxy


@pytest.fixture
def labelled(configure, user, tmp_path):
    """The user's account, under any label."""
    user.add("Tax", raw("tax"))
    user.add("Health", raw("unmentionable"))
    return lambda label, **settings: configure(user.section(tmp_path, label, **settings))


@pytest.fixture
def on_disk(configure, mail):
    deliver(mail / "Tax", raw("tax"))
    deliver(mail / "Health", raw("unmentionable"))
    return lambda label, path=mail, more="": configure(f'[accounts.{label}]\nmailbox = "{path}"\n{more}')


def answered(installation):
    installation.rows("sync")
    installation.rows("keep", installation.id_of("tax"), "--sender")
    return installation


def answers(installation):
    return [(row["account"], row["folder"]) for row in installation.rows("keep", "--list") if row["kind"] == "sender"]


def names(installation):
    return installation.query("SELECT name FROM accounts ORDER BY id")


def traces(installation):
    files = (path for path in installation.state.rglob("*") if path.is_file())
    return [path.name for path in files if b"unmentionable" in path.read_bytes()]


def as_released(installation):
    """Releases stored no source."""
    installation.query("UPDATE accounts SET source = NULL")
    return installation


def test_a_renamed_account_keeps_its_answers_and_its_undo(labelled, user):
    before = answered(labelled("work"))
    before.rows("move", before.id_of("unmentionable"), "--to", "Tax")
    renamed = labelled("job")
    assert answers(renamed) == [("job", "Tax")]
    renamed.rows("undo")
    assert (user.subjects()["Health"], renamed.sync()["fetched"], names(renamed)) == (["unmentionable"], 0, ["job"])


def test_swapped_labels_follow_their_accounts(labelled, configure, user, server, tmp_path):
    (other := server.new_user()).add("Choir", raw("choir"))
    answered(configure(user.section(tmp_path, "a") + other.section(tmp_path, "b")))
    swapped = configure(user.section(tmp_path, "b") + other.section(tmp_path, "a"))
    assert answers(swapped) == [("b", "Tax")]
    assert [(row["fetched"], row["removed"]) for row in swapped.rows("sync")] == [(0, 0), (0, 0)]


def test_a_label_given_to_another_user_starts_afresh_and_the_former_account_is_named(
    labelled, configure, server, tmp_path
):
    answered(labelled("work"))
    (other := server.new_user()).add("Tax", raw("another's"))
    reused = configure(other.section(tmp_path, "work"))
    assert (reused.sync()["removed"], answers(reused)) == (0, [])
    for command in ("status", "doctor"):
        assert "mailaudit erase --account work.old" in reused.run(command).out
    assert answers(labelled("back")) == [("back", "Tax")]
    reused = configure(other.section(tmp_path, "work"))
    assert reused.run("erase", "--account", "back", "--yes").code == 0
    assert (traces(reused), names(reused), reused.status()["advice"]) == ([], ["work"], [])


def test_another_way_to_the_same_server(labelled, user):
    answered(labelled("work"))
    assert answers(labelled("job", host="LocalHost")) == [("job", "Tax")]
    with Proxy(user.server) as proxy:
        assert answers(labelled("job", port=proxy.port)) == [("job", "Tax")]
    # With nothing left in common, only the mail can tell.
    anew = labelled("office")
    assert (anew.sync()["fetched"], answers(anew), names(anew)) == (0, [("office", "Tax")], ["office"])


def test_the_same_user_on_another_port_may_be_another_server(labelled, configure, user, server, tmp_path):
    answered(labelled("work"))
    (other := server.new_user()).add("Tax", raw("another's"))
    with Proxy(server) as proxy:
        second = configure(other.section(tmp_path, "home", port=proxy.port))
        second.query(f"UPDATE accounts SET source = replace(source, '{user.name}', '{other.name}')")
        assert (second.sync()["removed"], answers(second), names(second)) == (0, [], ["work", "home"])


def test_a_provider_that_changes_its_host_name(labelled):
    answered(labelled("work")).query("UPDATE accounts SET source = replace(source, 'localhost', 'imap.old.test')")
    moved = labelled("work")
    assert (moved.sync()["fetched"], answers(moved), names(moved)) == (0, [("work", "Tax")], ["work"])


@pytest.mark.parametrize(("how", "label"), [(shutil.move, "old"), (shutil.move, "new"), (shutil.copytree, "old")])
def test_a_maildir_that_moves(on_disk, mail, tmp_path, how, label):
    answered(on_disk("old"))
    how(mail, tmp_path / "elsewhere")
    moved = on_disk(label, tmp_path / "elsewhere")
    assert (moved.sync()["fetched"], answers(moved), names(moved)) == (0, [(label, "Tax")], [label])


def test_a_label_given_to_another_maildir(on_disk, tmp_path):
    answered(on_disk("old"))
    deliver(tmp_path / "other" / "Tax", raw("another's"))
    other = on_disk("old", tmp_path / "other")
    assert (other.sync()["removed"], answers(other)) == (0, [])
    assert answers(on_disk("old")) == [("old", "Tax")]


def test_a_configured_maildir_that_is_named_by_its_path(on_disk, local, mail):
    configured = answered(on_disk("old", more='exclude = ["Health"]'))
    assert (local.sync()["fetched"], answers(local)) == (0, [(str(mail), "Tax")])
    assert (traces(local), names(local), configured.status()["ok"]) == ([], ["old"], True)


def test_a_maildir_that_is_configured_later(on_disk, local):
    answered(local)
    assert answers(on_disk("old")) == [("old", "Tax")]


def test_two_labels_for_one_account_are_reported_and_erased_together(labelled, configure, user, tmp_path):
    both = configure(user.section(tmp_path, "a", exclude=["Health"]) + user.section(tmp_path, "b"))
    assert [row["fetched"] for row in both.rows("sync") + both.rows("sync")] == [1, 2, 0, 0]
    assert "is the same mailbox as b" in both.status()["problems"][0]
    assert both.run("erase", "--account", "a", "--yes").code == 0
    assert (traces(both), names(both)) == ([], [])


@pytest.mark.parametrize("release", frozen.FORMATS, ids=lambda directory: directory.name)
def test_an_account_that_is_renamed_along_with_the_upgrade(configure, user, tmp_path, release):
    renamed = configure(user.section(tmp_path, "job"))
    frozen.thaw(release, renamed.state, user)
    assert (renamed.sync()["fetched"], names(renamed)) == (0, ["job"])
    assert len(renamed.rows("keep", "--list")) == len(frozen.read(release, "answered")["keep --list"])


@pytest.fixture
def renamed_before_the_upgrade(labelled, tmp_path):
    """The release began afresh under the new label, and left the old copy behind."""
    old = answered(labelled("work"))
    old.query("UPDATE accounts SET source = replace(source, 'user', 'out of sight')")
    labelled("job").sync()
    assert names(as_released(old)) == ["work", "job"]


@pytest.mark.usefixtures("renamed_before_the_upgrade")
def test_an_old_copy_gives_its_answers_back_and_does_not_outlive_erase(labelled):
    assert answers(mine := labelled("job")) == [("job", "Tax")]
    assert mine.run("erase", "--yes").code == 0
    assert (traces(mine), names(mine)) == ([], [])


@pytest.mark.usefixtures("renamed_before_the_upgrade")
def test_an_old_copy_does_not_outlive_exclude(labelled):
    (mine := labelled("job", exclude=["Health"])).sync()
    assert (traces(mine), answers(mine)) == ([], [("job", "Tax")])


def test_erase_names_what_may_be_the_account_under_its_former_label(labelled):
    as_released(answered(labelled("work")))
    assert "mailaudit erase --account work" in labelled("job").run("erase", "--yes").out


def test_the_readers_of_a_digest_follow_a_rename(labelled):
    (mine := labelled("work")).sync()
    edition = Edition(secret="", at=0, last_message=0, readers=["work"], items=[], filed=[])
    with open_account(mine.state, "work") as store:
        store.records.put(AnswerableDigests([edition]))
    labelled("job").sync()
    assert mine.query("SELECT json ->> '$.editions[0].readers' FROM records WHERE name = 'sent digests'") == ['["job"]']


def test_erase_leaves_no_file_of_the_account(local, files):
    local.rows("audit")
    local.run("erase", "--yes")
    assert [path.name for path in local.state.rglob("*") if any(map(str.isdigit, path.name))] == []


def test_an_erase_that_a_reader_held_up_is_finished_by_the_next(on_disk, monkeypatch):
    monkeypatch.setattr("mailaudit.store.traces.READER_SECONDS", 0)
    with open_database((mine := on_disk("old")).state) as reader:
        mine.sync()
        with reader.transaction(write=False):
            reader.value("SELECT count(*) FROM messages")
            assert "run again" in mine.run("erase", "--yes").err
        assert (mine.run("erase", "--yes").code, traces(mine)) == (0, [])


def test_an_account_is_erased_without_any_configuration(on_disk):
    (mine := on_disk("old")).sync()
    assert Installation(mine.state).run("erase", "--account", "old", "--yes").code == 0
    assert traces(mine) == []
