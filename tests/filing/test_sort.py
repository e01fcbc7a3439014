"""Sorting a heap."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.demo.mailbox import generate
from mailaudit.filing.sort import plan_sort
from mailaudit.sync.run import sync
from support import hard_mailbox
from support.mail import deliver, raw, write_maildirs
from support.running import bridged


@pytest.fixture(scope="module")
def tidy():
    return [
        letter
        for seed in (0, 1)
        for letter in generate(seed)
        if letter.fault == "ok" and letter.folder not in ("INBOX", "Sent")
    ]


def heaped(letters, folder="Archive", without=()):
    """Every third lies in the heap, and so does all of some folders."""
    return [
        replace(letter, folder=folder) if at % 3 == 0 or letter.folder in without else letter
        for at, letter in enumerate(letters)
    ]


def test_an_archive_is_sorted_as_one_batch_that_proves_nothing_and_is_undone(remote, user, tidy, tmp_path):
    user.add_letters(heaped(tidy))
    homes, before = {letter.message_id: letter.folder for letter in tidy}, user.without_uids()
    rows = remote.rows("sort", "archive")
    sure = [row for row in rows if row["sure"]]
    assert len(rows) == len(tidy[::3]) and len(sure) > len(rows) / 2 and user.without_uids() == before
    assert all(row["suggested"] == homes[row["message_id"]] for row in sure)
    for told in (True, False):
        remote.rows("digest", "--preview", tmp_path / "digest.txt")
        assert (f"where {len(sure)} messages in Archive belong" in (tmp_path / "digest.txt").read_text()) == told
        remote.rows("digest")
    user.delete("INBOX")

    moved = [row for row in remote.rows("sort", "Archive", "--apply") if row["batch"]]
    assert {row["id"] for row in moved} == {row["id"] for row in sure} and len({row["batch"] for row in moved}) == 1
    assert len(user.contents()["Archive"]) == len(rows) - len(sure)
    left = {row["id"]: row["suggested"] for row in rows if not row["sure"]}
    assert {row["id"] for row in remote.rows("sort", "Archive")} == left.keys()
    assert remote.rows("evaluate")[0]["replayed"] <= len(tidy) - len(rows)
    assert not [row for row in remote.rows("audit") if row["mishap"]]
    assert remote.run("undo").out.startswith(f"Moved {len(sure)} messages into 1 folder.")
    assert user.without_uids() == before


def test_mail_of_a_kind_that_has_no_folder_is_not_sure(local, mail, tidy):
    homeless = ("Travel", "Choir", "Money/Tax")
    write_maildirs(mail, heaped(tidy, without=homeless))
    homes = {letter.message_id: letter.folder for letter in tidy}
    sure = [homes[row["message_id"]] == row["suggested"] for row in local.rows("sort", "Archive") if row["sure"]]
    assert len(sure) > 50 and all(sure)


def test_the_share_that_is_said_to_be_wrong_is_about_right(tmp_path):
    letters = sorted(
        (letter for letter in hard_mailbox.generate()[0] if not letter.fault), key=lambda letter: letter.day
    )
    write_maildirs(tmp_path / "mail", heaped(letters))
    homes, work = (
        {letter.message_id: letter.folder for letter in letters},
        Workspace("own", Account(mailbox=tmp_path / "mail"), tmp_path / "state"),
    )
    sync(work)
    plan = plan_sort(work, "Archive")
    for bar in (0.9, 0.7, 0.5):
        wrong = np.mean([entry.suggested != homes[entry.envelope.message_id] for entry in plan.at_bar(bar).ticked])
        [said] = (count.wrong for count in plan.bars if count.bar == bar)
        assert wrong - 0.02 <= said <= wrong + 0.1


def test_old_mail_goes_where_its_like_went_at_the_time(local, mail, tidy):
    write_maildirs(mail, tidy[::2])
    for week in range(120):
        report = raw(f"Weekly report {week}", "Figures attached.", "boss@firm.example", 1_400_000_000 + week * 604_800)
        deliver(mail / ("Archive" if week % 10 == 5 else "Alpha" if week < 60 else "Omega"), report)
    assert [row["suggested"] for row in sorted(local.rows("sort", "Archive"), key=lambda row: row["date"])] == [
        "Alpha"
    ] * 6 + ["Omega"] * 6


def test_the_bridge_pages_a_plan_and_applies_that_very_one(configure, mail, tidy):
    files = write_maildirs(mail, heaped(tidy, "INBOX"))
    deliver(mail / "INBOX", tidy[1].raw)
    with bridged(configure, f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n') as (_, client):
        made = client.post("sort", json={}).json()
        pages = [
            client.get("sort", params={"plan": made["plan"], "offset": at, "limit": 100}).json()
            for at in range(0, 400, 100)
        ]
        rows = [row for page in pages for row in page]
        assert len({row["id"] for row in rows}) == made["messages"] == len(tidy[::3]) + 1
        assert [row["stays"] for row in rows if row["message_id"] == tidy[1].message_id] == ["it is filed already"]
        skipped, gone, *others = (row for row in rows if row["sure"] and row["suggested"] == "School")
        files[gone["message_id"]].unlink()
        asked = {"plan": made["plan"], "targets": ["School"], "skip": [skipped["id"]]}
        moved = client.post("sort/apply", json=asked).json()
        assert {row["id"]: row["problem"] for row in moved} == {gone["id"]: "it is no longer there"} | {
            row["id"]: None for row in others
        }
        assert files[skipped["message_id"]].exists() and client.post("sort/apply", json=asked).status_code == 400


def test_without_topics_every_way_leads_to_organise(local, mail, tidy, tmp_path):
    write_maildirs(
        mail, [replace(letter, folder="Archive") for letter in tidy[:40]] + [replace(tidy[40], folder="INBOX")]
    )
    assert [row["suggested"] for row in local.rows("sort")] == [None]
    local.rows("digest", "--preview", tmp_path / "digest.txt")
    for told in (local.run("sort").out, local.run("status").out, (tmp_path / "digest.txt").read_text()):
        assert "mailaudit organise" in told
    assert "never writes" in local.run("sort", "--apply").err


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["INBOX", "A", "B", "C"]), st.sampled_from(["", "tax", "bees"]), st.integers(0, 3)),
        max_size=30,
    )
)
def test_any_small_mailbox_gets_a_row_for_each_message_and_none_is_sure(tmp_path_factory, story):
    root = tmp_path_factory.mktemp("small")
    for folder, word, day in [("INBOX", "", 0), *story]:
        deliver(
            root / "mail" / folder, raw(word, word, word and f"{word}@example.org", 1_700_000_000 + day * 86400 * 3)
        )
    sync(work := Workspace("own", Account(mailbox=root / "mail"), root / "state"))
    sortings = list(plan_sort(work, None).entries)
    assert len(sortings) == 1 + sum(folder == "INBOX" for folder, *_ in story)
    assert all(0 <= sorting.confidence <= 1 and not sorting.sure for sorting in sortings)


def test_with_one_filed_message_unrelated_mail_is_not_even_likely(local, mail):
    deliver(mail / "Family", raw("Dinner on Sunday", "Bring a salad.", "mum@example.org"))
    for at in range(12):
        deliver(mail / "INBOX", raw(f"Your order {at}", "Total: 12.50", "orders@shop.example"))
    assert max(row["confidence"] for row in local.rows("sort")) < 0.5
