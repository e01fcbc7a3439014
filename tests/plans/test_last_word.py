"""What the owner has said or done stands against sort, organise and filing by itself."""

import shutil
import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from support.bank import BANK, numbers, statement
from support.command import Installation
from support.mail import as_mbox, deliver, raw, write_maildirs

SEEN = ["\\Seen"]


@pytest.fixture
def mine(configure, user, filed, tmp_path):
    (installation := configure(user.section(tmp_path))).sync()
    return installation


@pytest.fixture
def filing(configure, user, filed, tmp_path):
    for folder in ("Junk", "Trash", "Private"):
        user.add(folder)
    (installation := configure(user.section(tmp_path, auto_file="new", exclude=["Private"]))).sync()
    return installation


@pytest.fixture
def disk(configure, mail, tidy):
    write_maildirs(mail, tidy)
    for number in range(30):
        deliver(mail / BANK, statement(number))
    for folder in ("INBOX", "Junk", "Archive"):
        deliver(mail / folder, raw(sent=time.time()))
    return configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\nauto_file = "new"\n')


def reasons(installation, *folder):
    return {
        row["subject"][-3:]: row["stays"] for row in installation.rows("sort", *folder) if "statement" in row["subject"]
    }


def test_sort_leaves_what_was_taken_back_kept_flagged_or_rescued(mine, user):
    user.add("INBOX", *map(statement, (100, 101)), flags=SEEN)
    assert "Of which unread" in mine.run("sort", "--apply", "--bar", 0.5).out
    assert sorted(numbers(user, BANK)) == [100, 101]
    mine.rows("undo", mine.id_of("Your statement 100"))
    user.move(BANK, "INBOX", "SUBJECT", "101")
    user.add("INBOX", statement(102), statement(103), flags=SEEN)
    user.add("INBOX", statement(104), flags=[*SEEN, "\\Flagged"])
    user.add("INBOX", statement(105, Date=formatdate()), statement(106))
    user.add("Junk", statement(107), flags=SEEN, arrived=datetime.now(UTC) - timedelta(hours=1))
    mine.sync()
    mine.rows("keep", mine.id_of("Your statement 102"))
    user.move("Junk", "INBOX")
    assert reasons(mine) == {
        "100": "you took it back",
        "101": "you took it back",
        "102": "you said that it is fine there",
        "103": None,
        "104": "you flagged it",
        "105": "it is unread, and less than a week old",
        "106": None,
        "107": "you brought it back from the trash, junk or an excluded folder",
    }
    assert [row["subject"][-3:] for row in mine.rows("sort") if row["unread"] and not row["stays"]] == ["106"]
    # Two of this sender's were taken back, so the others reach no bar.
    ids = {number: mine.id_of(f"Your statement {number}") for number in range(100, 108)}
    assert [number for number, id_ in ids.items() if mine.run("sort", "--tick", id_).code == 0] == [103, 106]
    mine.rows("sort", "--apply", "--bar", 0.01)
    assert sorted(numbers(user, "INBOX")) == [100, 101, 102, 104, 105, 107]


def test_organise_leaves_what_was_taken_back_or_kept(configure, mail, tidy):
    for letter in tidy[::2]:
        deliver(mail / "INBOX", letter.raw)
    mine = configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n')

    def proposed(*call):
        return [message["id"] for row in mine.rows("organise", *call) for message in row["messages"]]

    kept = proposed()[-1]
    mine.rows("keep", kept)
    moved = proposed("--only", 1, "--apply")
    mine.rows("undo")
    again = proposed("--apply")
    assert moved and again and set(again).isdisjoint([kept, *moved])


def test_a_flag_that_is_set_after_the_proposal_counts(remote, user, tidy):
    user.add("Archive", *(letter.raw for letter in tidy[::2]))
    proposals = remote.rows("organise", "Archive")
    assert [row["unread"] for row in proposals] == [row["count"] for row in proposals]
    flagged = proposals[0]["messages"][0]
    with user.holding("Archive", "HEADER", "Message-ID", flagged["message_id"]) as (client, uids):
        client.add_flags(uids, [b"\\Flagged"])
    assert "(you flagged it)" in remote.run("organise", "Archive", "--only", 1, "--apply").out
    assert len(user.subjects()[proposals[0]["name"]]) == proposals[0]["count"] - 1


def test_a_sender_that_is_fine_in_the_inbox_stays(filing, user):
    user.add("INBOX", statement(100), flags=["\\Flagged"])
    filing.sync()
    filing.rows("keep", filing.id_of("Your statement 100"), "--sender")
    user.add("INBOX", statement(101))
    filing.sync()
    assert (numbers(user, "INBOX"), reasons(filing)["101"]) == ([100, 101], "you said that its sender is fine there")


def test_a_star_in_thunderbirds_own_files_counts(local, mail):
    (mail / "Bank").write_bytes(as_mbox(*map(statement, range(10))))
    marked = (statement(number, X_Mozilla_Status=bits) for number, bits in ((100, "0005"), (101, "0001")))
    (mail / "Inbox").write_bytes(as_mbox(*marked))
    assert reasons(local) == {"100": "you flagged it", "101": None}


@pytest.mark.parametrize("folder", ["Junk", "Trash", "Private"])
def test_filing_by_itself_leaves_what_the_owner_drags_to_the_inbox(filing, user, folder):
    user.add(folder, statement(100), arrived=datetime.now(UTC) - timedelta(minutes=5))
    filing.sync()
    user.move(folder, "INBOX")
    filing.sync()
    user.add(folder, statement(101))
    user.move(folder, "INBOX")
    filing.sync()
    user.add(folder, raw("Cheap pills"))
    user.add("INBOX", statement(102), arrived=datetime.now(UTC) + timedelta(seconds=2))
    filing.sync()
    assert (numbers(user, "INBOX"), numbers(user, BANK)) == ([100, 101], [102])


def test_nor_on_disk(disk, mail):
    rescued = deliver(mail / "Junk", statement(100))
    disk.sync()
    rescued = rescued.rename(mail / "INBOX/cur" / rescued.name)
    disk.sync()
    new = deliver(mail / "INBOX", statement(101))
    disk.sync()
    assert (rescued.exists(), new.exists()) == (True, False)


def test_nor_old_mail_from_another_account(filing, user):
    user.add("INBOX", statement(100), arrived=datetime(2025, 1, 1, tzinfo=UTC))
    filing.sync()
    assert numbers(user, "INBOX") == [100]


def test_mail_that_comes_into_view_is_not_new(configure, user, filed, tmp_path):
    user.add("INBOX", statement(100), flags=["\\Deleted"])
    (mine := configure(user.section(tmp_path, auto_file="new"))).sync()
    with user.holding("INBOX") as (client, uids):
        client.remove_flags(uids, [b"\\Deleted"])
    mine.sync()
    assert (numbers(user, "INBOX"), mine.rows("history", "--all")) == ([100], [])


def test_one_machine_files_and_the_others_say_so(filing, user, tmp_path):
    shutil.copytree(filing.state, tmp_path / "copied")
    others = [Installation(tmp_path / name, *filing.options) for name in ("copied", "fresh")]

    def filer(number, *machines):
        """The first of them that files a new message."""
        for machine in machines:
            machine.sync()
        user.add("INBOX", statement(number))
        return next((mover for mover in machines if mover.sync() and number in numbers(user, BANK)), None)

    assert filer(100, *others, filing) is filing
    assert all("Another machine" in other.run("status").out for other in others)
    assert (filing.status()["ok"], "mailaudit" in " ".join(filing.mirror())) == (True, False)
    assert others[0].rows("autofile", "--resume")[0]["stopped"] is None
    assert filer(101, filing, others[0]) is others[0]
    (off := tmp_path / "off.toml").write_text(user.section(tmp_path, exclude=["Private"]))
    Installation(others[0].state, "--config", off).sync()
    assert filer(102, filing, others[1]) is filing
    assert sum(folder.startswith("mailaudit") for folder in user.subjects()) == 1


def test_of_two_machines_that_begin_at_the_same_moment_one_files(configure, user, filed, proxy, tmp_path):
    laptop = configure(user.section(tmp_path, port=proxy.port, auto_file="new"))
    (direct := tmp_path / "direct.toml").write_text(user.section(tmp_path, auto_file="new"))
    desktop = Installation(tmp_path / "desktop", "--config", direct)
    proxy.answer = lambda tag, command: (desktop.run_apart("sync") and None) if command.startswith(b"CREATE") else None
    for machine in (laptop, laptop, desktop):
        machine.sync()
    assert sorted(machine.status()["ok"] for machine in (laptop, desktop)) == [False, True]


@pytest.mark.parametrize("how", ["merge", "archive", "by hand"])
def test_tidying_up_is_not_taking_back(disk, mail, how):
    disk.sync()
    for number in range(100, 104):
        deliver(mail / "INBOX", statement(number))
    disk.sync()
    tidied = list((mail / BANK).glob("cur/*mailaudit*"))
    assert len(tidied) == 4
    if how == "merge":
        disk.rows("merge", BANK, "Money/Tax")
    for path in {"merge": [], "archive": tidied, "by hand": list((mail / BANK).glob("cur/*"))}[how]:
        path.rename(mail / ("Archive" if how == "archive" else "Money/Tax") / "cur" / path.name)
    disk.sync()
    assert disk.status()["problems"] == []


def test_its_own_moves_prove_nothing(configure, mail, tidy, tmp_path):
    for letter in tidy:
        deliver(mail / "Archive", letter.raw)
    mine = configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n')
    assert len(mine.rows("organise", "--apply")) > 2
    (asked := tmp_path / "next.eml").write_bytes(tidy[0].raw)
    assert mine.rows("suggest", asked)[0]["suggestions"]
    assert (mine.status()["score"]["answers"], mine.rows("autofile")[0]["filed"]) == (0, 0)


def test_a_years_folder_takes_only_the_mail_that_is_dated_in_it(disk, mail, tmp_path):
    (mail / BANK).rename(mail / "Bank 2025")
    disk.sync()
    dates = {100: "31 Dec 2025 23:30 -0800", 101: "1 Jan 2026 00:30 +0900", 102: "20 Jan 2026 12:00 +0000"}
    for number, date in dates.items():
        deliver(mail / "INBOX", statement(number, Date=date))
    disk.sync()
    assert "Your statement 100" in disk.mirror()["Bank 2025"]
    objection = "it is from 2026, and there is no folder for that year beside Bank 2025"
    assert reasons(disk) == {"101": objection, "102": objection}
    deliver(mail / "Bank 2026", statement(103, Date=dates[102]))
    assert {row["suggested"] for row in disk.rows("sort") if "statement" in row["subject"]} == {"Bank 2026"}
