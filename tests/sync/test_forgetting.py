"""What is excluded is in no file of the state."""

import contextlib
import sqlite3
from datetime import UTC, datetime

import pytest
import zstandard

from mailaudit.store import traces
from released import frozen
from support.clients import tapped
from support.mail import deliver, raw, write_maildirs

WORD = "zygomorph"


def private(number, sender=f"{WORD}@clinic.example"):
    text = f"Your {WORD} treatment goes on. The {WORD} dose is {number} units, and the clinic expects you."
    return raw(
        f"{WORD} appointment {number}", text, sender, 1_750_000_000 + 9000 * number, Message_ID=f"<{WORD}{number}@x>"
    )


def holding(state):
    """The files that have the word in any letter case, and "texts" if a compressed one has it."""
    found = [path.name for path in state.rglob("*") if path.is_file() and WORD.encode() in path.read_bytes().lower()]
    with contextlib.closing(sqlite3.connect(state / "mailaudit.db")) as database:
        texts = [zstandard.decompress(block) for (block,) in database.execute("SELECT zstd FROM text_blocks")]
    return found + ["texts"] * any(WORD.encode() in text.lower() for text in texts)


@pytest.fixture
def excluding(configure, user, tmp_path):
    return lambda *paths: configure(user.section(tmp_path, exclude=paths))


def test_after_every_feature_was_used(excluding, user, letters, tmp_path):
    user.add_letters(letters)
    user.add("Health", *map(private, range(30)))
    user.add("Health", *(raw(f"Parking {n}", "Permit for the car park.", "park@town.example") for n in range(20)))
    user.add("Choir", private(10.5), private(20.5))
    user.add("INBOX", *map(private, range(50, 65)), flags=["\\Seen"])
    user.add("Sent", raw(sender="me@example.org"))
    mine = excluding()
    slips = [row["id"] for row in mine.rows("audit") if WORD in row["subject"]]
    assert slips
    mine.rows("digest")
    [digest] = user.digests()
    assert WORD in digest.get_body("plain").get_content()
    user.add("Sent", tapped(digest, "Move", typed=f"move {' '.join(slips)}").as_bytes())
    (asked := tmp_path / "asked.eml").write_bytes(private(70))
    for call in (
        ["sync"],
        ["digest"],
        ["suggest", asked, "--sure"],
        ["audit", "--method", "paper"],
        ["outliers", "Health"],
        ["sort"],
        ["organise", "INBOX"],
        ["split", "Health"],
        ["keep", mine.id_of(f"{WORD} appointment 1"), "--sender"],
        ["rules"],
        ["autofile"],
    ):
        assert mine.run(*call).code == 0
    assert not any(WORD in subject for subject in user.subjects()["Choir"])
    user.move("INBOX", "Health", "FROM", WORD)
    mine.rows("audit")
    assert len(holding(mine.state)) > 2

    mine = excluding("Health")
    mine.sync()
    assert holding(mine.state) == []
    assert WORD not in "".join(mine.run(*call).out for call in (["history", "--all"], ["undo", "--list"], ["audit"]))
    assert (mine.run("digest").code, holding(mine.state)) == (0, [])


@pytest.mark.parametrize("way", ["straight", "through the trash", "with its folder"])
def test_mail_that_is_moved_into_an_excluded_folder(excluding, user, way):
    for folder in ("Private", "Trash", "Work"):
        user.add(folder, raw())
    (mine := excluding("Private")).sync()
    user.add("Health", private(1))
    mine.sync()
    source = "Trash" if way == "through the trash" else "Health"
    if way == "through the trash":
        user.move("Health", "Trash")
        mine.sync()
    assert holding(mine.state)
    user.rename(source, "Private/Health") if way == "with its folder" else user.move(source, "Private", "FROM", WORD)
    mine.sync()
    assert (holding(mine.state), WORD in mine.run("history", "--all").out) == ([], False)


@pytest.mark.parametrize(("hours", "is_forgotten"), [(0, True), (23, True), (25, False)])
def test_mail_that_is_copied_there_and_deleted_within_a_day(excluding, user, clock, hours, is_forgotten):
    user.add("Private", raw())
    user.add("Health", private(1))
    (mine := excluding("Private")).sync()
    user.copy("Health", "Private")
    for pause in (0, 1, 1, hours * 3600):
        clock.advance(seconds=pause)
        mine.sync()
    assert holding(mine.state)
    user.delete("Health")
    # When the deletion is seen does not tell when it was made.
    clock.advance(days=3)
    mine.sync()
    mine.sync()
    assert (holding(mine.state) == []) == is_forgotten


def test_a_move_that_takes_two_syncs_is_not_taken_for_that(excluding, user):
    user.add("Private", raw())
    user.add("Work", raw())
    user.add("Health", message := private(1), arrived=(arrived := datetime.now(UTC)))
    (mine := excluding("Private")).sync()
    user.add("Private", raw())
    mine.sync()
    user.delete("Health")
    mine.sync()
    user.add("Work", message, arrived=arrived)
    assert mine.sync()["moved"] == 1
    mine.sync()
    assert WORD in mine.run("history").out


def test_and_on_disk(configure, mail, tidy):
    write_maildirs(mail, tidy[::10])
    deliver(mail / "Private", raw())
    path = deliver(mail / "Choir", private(1))
    (mine := configure(f'[accounts.own]\nmailbox = "{mail}"\nexclude = "Private"\n')).rows("audit")
    path.rename(mail / "Private/cur" / path.name)
    mine.sync()
    assert holding(mine.state) == []


def test_deleted_mail_is_still_known_for_a_while(excluding, user):
    user.add("Private", raw())
    user.add("Health", private(1))
    (mine := excluding("Private")).sync()
    user.delete("Health")
    mine.sync()
    assert WORD in mine.run("history").out


def test_the_backup_of_an_upgrade_goes_too(excluding, user, tmp_path):
    frozen.thaw(frozen.FORMATS[0], tmp_path / "state", user)
    (mine := excluding()).sync()
    assert list(mine.state.glob("*.backup"))
    excluding("Choir").sync()
    assert not list(mine.state.glob("*.backup"))


def test_a_program_that_holds_the_old_pages_is_named_and_the_next_sync_finishes(excluding, user, monkeypatch):
    monkeypatch.setattr(traces, "READER_SECONDS", 0)
    user.add("Health", private(1))
    (mine := excluding()).sync()
    with contextlib.closing(sqlite3.connect(mine.state / "mailaudit.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM messages").fetchall()
        outcome = excluding("Health").run("sync")
        assert (outcome.code, "Another program is reading" in outcome.err, mine.status()["ok"]) == (1, True, False)
        reader.execute("COMMIT")
        mine.sync()
        assert (holding(mine.state), mine.status()["ok"]) == ([], True)
