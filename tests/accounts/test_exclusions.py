"""An excluded folder is never read, whatever happens to it; and the folders beside it still are."""

import pytest

from mailaudit.store.database import open_database
from released import frozen
from support.mail import raw


@pytest.fixture
def excluding(configure, user, proxy, tmp_path):
    return lambda *paths: configure(user.section(tmp_path, port=proxy.port, exclude=paths))


@pytest.fixture
def remote(excluding, user):
    user.add("personal", *(raw("unmentionable") for _ in range(3)))
    user.add("personal/Diary", raw("unmentionable"))
    user.add("Home/Tax", raw("tax"))
    (installation := excluding("personal")).sync()
    return installation


def stored(remote):
    remote.sync()
    return remote.query("SELECT subject FROM messages")


def test_excluding_a_folder_leaves_no_trace_in_the_files_while_a_daemon_has_them_open(remote, user, excluding):
    def traces():
        return [file.name for file in remote.state.glob("*.db*") if b"a private matter" in file.read_bytes()]

    user.add("Health", raw("a private matter"))
    with open_database(remote.state):
        remote.sync()
        assert traces()
        excluding("personal", "Health").sync()
        assert not traces()


def test_a_part_that_moves_out_does_not_exclude_its_new_neighbours(remote, user):
    user.rename("personal/Diary", "Home/Diary")
    assert stored(remote) == ["tax"]
    [problem] = remote.status()["problems"]
    assert problem.startswith("Home/Diary is not read")


def test_a_folder_made_under_the_new_name_stays_excluded_too(remote, user):
    user.rename("personal", "Secret")
    user.add("Secret/New", raw("unmentionable"))
    remote.sync()
    user.rename("Secret/New", "Out")
    assert stored(remote) == ["tax"]


def test_a_second_rename_straight_after_the_configuration_was_updated(remote, user, excluding):
    user.rename("personal", "Secret")
    remote.sync()
    user.rename("Secret", "Hidden")
    assert stored(excluding("Secret")) == ["tax"]


@pytest.mark.parametrize("also", ["its name is used again", "hidden at first"])
def test_a_rename_with_new_uids(remote, user, proxy, also):
    # Or the folder inside it would give it away.
    user.remove("personal/Diary")
    remote.sync()
    user.rename("personal", "Secret")
    user.server.renumber(user, "Secret")
    if also == "hidden at first":
        proxy.hide("Secret")
        remote.sync()
        proxy.reset()
    else:
        user.add("personal")
    assert stored(remote) == ["tax"]


@pytest.mark.parametrize("name", ["Home/personal", "Secret"])
def test_a_rename_before_the_first_sync_after_an_upgrade(excluding, user, name):
    remote = excluding("personal")
    frozen.thaw(frozen.HERE / "format-3", remote.state, user)
    user.add(name, raw("unmentionable"))
    user.add("Trash")
    user.rename("Travel", "Trips")
    result = remote.sync()
    assert (result["fetched"], result["renamed"]) == (0, {"Travel": "Trips"})
    assert [line.split()[0] for line in remote.status()["problems"] if "is not read" in line] == [name]
