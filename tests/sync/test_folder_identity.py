"""Answers, exclusions and undo follow a folder through whatever its owner does to it."""

import re
from contextlib import ExitStack
from functools import cache

import pytest

from support.mail import raw
from support.servers import SERVERS


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as running:
        yield cache(lambda name: running.enter_context(SERVERS[name]()))


@pytest.fixture(params=["Dovecot", "one UIDVALIDITY for all", "Cyrus"])
def kind(request):
    """Cyrus has MAILBOXIDs, and Exchange one UIDVALIDITY."""
    return request.param


@pytest.fixture
def server(servers, kind):
    return servers("Cyrus" if kind == "Cyrus" else "Dovecot")


@pytest.fixture
def marks(kind, proxy):
    if kind == "one UIDVALIDITY for all":
        proxy.always = lambda response: re.sub(rb"UIDVALIDITY \d+", b"UIDVALIDITY 14", response)


def fill(user, folder, count, name=None, **headers):
    user.add(folder, *(raw(f"{name or folder}{number:02}.", **headers) for number in range(count)))


@pytest.fixture
def garden(remote, user, marks):
    """Garden00 is kept, and Garden01 has been moved to Other."""
    fill(user, "Garden", 10)
    fill(user, "Other", 2)
    remote.sync()
    remote.rows("keep", remote.id_of("Garden00."))
    remote.rows("move", remote.id_of("Garden01."), "--to", "Other")


def keeps(remote):
    return sorted((row["kind"], row["folder"], row["what"]) for row in remote.rows("keep", "--list"))


def assert_all_is_in(folder, remote, user):
    assert [row["target"] for row in remote.rows("undo")] == [folder]
    assert [name for name, mail in user.subjects().items() if "Garden01." in mail] == [folder]
    assert keeps(remote) == [("message", folder, remote.id_of("Garden00."))]


@pytest.mark.parametrize("how", ["renamed", "its name is used again", "twice", "with its parent"])
def test_an_excluded_folder_stays_excluded(configure, user, proxy, tmp_path, marks, how):
    old = "personal/Diary" if how == "with its parent" else "personal"
    fill(user, old, 3, "unmentionable")
    fill(user, "Tax", 1)
    remote = configure(user.section(tmp_path, port=proxy.port, exclude=["personal"]))
    remote.sync()
    user.rename("personal", new := "Home/personal")
    if how == "its name is used again":
        user.add("personal")
    elif how == "twice":
        remote.sync()
        user.rename(new, new := "Secret")
    remote.sync()
    user.add(f"{new}/New", raw("unmentionable"))
    remote.sync()
    assert [subject for mail in remote.mirror().values() for subject in mail] == ["Tax00."]
    [problem] = remote.status()["problems"]
    assert problem.startswith(f"{new} is not read, because it seems to be the excluded folder personal")
    assert {row["role"] for row in remote.rows("folders") if row["folder"].startswith(new)} == {"excluded"}
    assert configure(user.section(tmp_path, port=proxy.port, exclude=[new])).status()["ok"]
    assert configure(user.section(tmp_path, port=proxy.port)).sync()["fetched"] == 4


@pytest.mark.parametrize("when", ["at a sync", "at a sync, wholly", "at the undo"])
def test_a_folder_that_is_missing_from_a_list_is_not_its_backup(garden, remote, user, proxy, when):
    user.copy("Garden", "Backup", "UID", "1:8")
    remote.sync()
    proxy.hide(user.box("Garden"), wholly="wholly" in when)
    if when != "at the undo":
        remote.sync()
        proxy.reset()
    assert_all_is_in("Garden", remote, user)


def test_undo_waits_for_a_folder_that_cannot_be_reached(garden, remote, user, proxy):
    user.copy("Garden", "Backup", "UID", "1:8")
    remote.sync()
    before = user.contents()
    proxy.hide(user.box("Garden"))
    assert (remote.run("undo").code, user.contents()) == (1, before)
    proxy.reset()
    assert_all_is_in("Garden", remote, user)


@pytest.mark.parametrize("also", ["", "new mail", "new UIDs", "hidden at first"])
def test_a_name_that_is_used_again(garden, remote, user, proxy, also):
    user.rename("Garden", "Yard")
    fill(user, "Garden", 12 * (also == "new mail"), "new")
    if also == "new UIDs":
        user.server.renumber(user, "Yard")
    elif also == "hidden at first":
        proxy.hide(user.box("Yard"))
        remote.sync()
        proxy.reset()
    remote.sync()
    assert_all_is_in("Yard", remote, user)


def test_two_folders_swap_names(garden, remote, user):
    for old, new in (("Garden", "Spare"), ("Other", "Garden"), ("Spare", "Other")):
        user.rename(old, new)
    assert remote.sync()["renamed"] == {"Garden": "Other", "Other": "Garden"}
    assert_all_is_in("Other", remote, user)


@pytest.mark.parametrize("between", ["sync", "nothing", "new UIDs"])
def test_a_rename_after_most_of_the_mail_is_trashed(garden, remote, user, between):
    user.move("Garden", "Trash", "UID", "5:10")
    if between == "sync":
        remote.sync()
    elif between == "new UIDs":
        user.server.renumber(user, "Garden")
    user.rename("Garden", "Yard")
    assert_all_is_in("Yard", remote, user)


def test_a_rename_of_a_folder_that_a_move_emptied(remote, user, marks):
    fill(user, "Small", 2)
    fill(user, "Other", 1)
    remote.sync()
    remote.rows("move", remote.id_of("Small00."), remote.id_of("Small01."), "--to", "Other")
    user.rename("Small", "Tiny")
    remote.rows("undo")
    assert remote.mirror() == user.subjects() == {"INBOX": [], "Other": ["Other00."], "Tiny": ["Small00.", "Small01."]}


@pytest.mark.parametrize("rest", ["stays", "goes too", "goes, and the folder later"])
def test_both_parts_of_a_split_keep_their_answers(remote, user, marks, rest):
    fill(user, "Big", 7, "a")
    fill(user, "Big", 3, "b", sender="bob@example.org")
    fill(user, "Other", 1)
    remote.sync()
    a, b = remote.id_of("a00."), remote.id_of("b00.")
    for answer in ([a, b], [b, "--sender"], ["--folders", "Other", "Big"]):
        remote.rows("keep", *answer)
    user.move("Big", "B", "FROM", "bob")
    if rest != "stays":
        user.move("Big", "A")
        if "later" in rest:
            remote.sync()
        user.remove("Big")
    remote.sync()
    given, larger = keeps(remote), "Big" if rest == "stays" else "A"
    assert {("message", larger, a), ("message", "B", b), ("sender", "B", "bob@example.org")} <= set(given)
    assert {frozenset(rule[1:]) for rule in given if rule[0] == "pair"} >= {
        frozenset(("Other", item)) for item in (larger, "B")
    }


def test_a_merge_can_be_undone_although_its_folder_is_gone(garden, remote, user):
    before = user.subjects()
    user.move("Garden", "Other")
    user.remove("Garden")
    remote.sync()
    assert keeps(remote) == [("message", "Other", remote.id_of("Garden00."))]
    [merge] = (row for row in remote.rows("history") if (row["kind"], row["actor"]) == ("moved", "owner"))
    assert (merge["count"], merge["sources"], merge["targets"]) == (9, ["Garden"], ["Other"])
    remote.rows("undo", "--batch", merge["batch"])
    assert user.subjects() == before
    assert ("message", "Garden", remote.id_of("Garden00.")) in keeps(remote)


@pytest.mark.parametrize("backup", ["Other", "New"])
def test_a_merge_that_was_only_a_copy_and_a_hidden_folder_is_called_off(garden, remote, user, proxy, backup):
    remote.rows("keep", remote.id_of("Garden00."), "--sender")
    given, before = keeps(remote), remote.rows("history")
    user.copy("Garden", backup, "UID", "1:8")
    proxy.hide(user.box("Garden"))
    remote.sync()
    proxy.reset()
    remote.sync()
    news = {(row["kind"], row["count"], *row["targets"]) for row in remote.rows("history") if row not in before}
    assert (keeps(remote), news - {("folder_made", 1, "New")}) == (
        given,
        {("copied", 7, backup)} if backup == "Other" else set(),
    )
    assert [row["target"] for row in remote.rows("undo")] == ["Garden"]
