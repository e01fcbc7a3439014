"""One stored plan: shown, edited, applied exactly as shown, and undone as one."""

from dataclasses import replace
from email import message_from_bytes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.errors import UsageError
from mailaudit.plans.apply import apply_plan
from mailaudit.plans.edit import Edits, edit
from mailaudit.plans.move import plan_merge
from mailaudit.plans.plan import Entry, Group, Plan, PlanKind
from mailaudit.plans.stored import KEPT, load, save
from mailaudit.plans.undo import undo
from mailaudit.sync.run import sync
from support.bank import BANK, statement
from support.mail import deliver, raw, write_maildirs


def places(mail):
    """{Message-ID: folder}"""
    return {
        message_from_bytes(file.read_bytes())["Message-ID"].strip("<>"): file.parent.parent.relative_to(mail).as_posix()
        for file in mail.glob("**/cur/*")
    }


def moved_since(before, mail):
    return {message_id: folder for message_id, folder in places(mail).items() if before.get(message_id) != folder}


@pytest.fixture
def mine(configure, mail):
    return configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n')


@pytest.fixture
def backlog(mail, tidy):
    write_maildirs(mail, [replace(letter, folder="INBOX") for letter in tidy[::3]] + tidy[1::3] + tidy[2::3])
    for number in range(36):
        deliver(mail / (BANK if number < 30 else "INBOX"), statement(number))


@pytest.mark.parametrize("by_number", [True, False])
def test_an_edited_plan_to_sort_moves_what_was_shown_and_nothing_that_came_since(mine, mail, backlog, by_number):
    first, second, *_ = sure = [row for row in mine.rows("sort") if row["sure"]]
    other = next(row for row in sure if row["proposal"] not in (first["proposal"], second["proposal"]))
    shown = mine.rows("sort", "--untick", first["id"], "--drop", other["proposal"])
    assert mine.rows("sort") == shown
    wanted = {row["message_id"]: row["suggested"] for row in shown if row["ticked"]}
    assert wanted.keys() == {row["message_id"] for row in sure[1:] if row["proposal"] != other["proposal"]}

    deliver(mail / "INBOX", statement(100))
    before, call = places(mail), ("apply", first["plan"]) if by_number else ("sort", "--apply")
    assert len({row["batch"] for row in mine.rows(*call) if row["batch"]}) == 1
    assert moved_since(before, mail) == wanted
    again = mine.run("apply", first["plan"])
    assert (again.code, "has been applied" in again.err, moved_since(before, mail)) == (0, True, wanted)

    mine.rows("undo")
    assert (mine.rows("apply", first["plan"]), places(mail)) == ([], before)
    late = [row for row in mine.rows("sort") if row["subject"] == "Your statement 100"]
    assert [(row["suggested"], row["plan"] > first["plan"]) for row in late] == [(BANK, True)]


def test_sort_apply_keeps_to_the_plan_shown_but_to_its_own_bar(mine, mail, backlog):
    shown = mine.rows("sort", "--bar", "0.5")
    assert sum(row["ticked"] for row in shown) > sum(row["sure"] for row in shown) > 0
    deliver(mail / "INBOX", statement(100))
    before = places(mail)
    mine.rows("sort", "--apply")
    assert moved_since(before, mail).keys() == {row["message_id"] for row in shown if row["sure"]}
    assert "Your statement 100" in [row["subject"] for row in mine.rows("sort", "--apply") if row["batch"]]


def test_naming_the_folder_keeps_the_edits_of_a_plan_for_several(mine, mail, tidy):
    write_maildirs(mail, [replace(letter, folder="INBOX" if at % 4 else "Archive") for at, letter in enumerate(tidy)])
    assert len(mine.rows("organise")) > 1
    [kept] = mine.rows("organise", "--only", "1", "--rename", "1=Legal / Notices")
    before = places(mail)
    mine.rows("organise", "Archive", "--apply")
    in_the_archive = [row["message_id"] for row in kept["messages"] if row["folder"] == "Archive"]
    assert moved_since(before, mail) == dict.fromkeys(in_the_archive, "Legal/Notices") != {}
    mine.rows("apply", kept["plan"])
    assert moved_since(before, mail).keys() == {row["message_id"] for row in kept["messages"]}


def test_a_merge_moves_what_was_counted_also_into_a_folder_that_was_renamed(mine, mail):
    for folder in ("A", "A", "B"):
        deliver(mail / folder, raw())
    counted = mine.rows("merge", "A", "B", "--dry-run")
    deliver(mail / "A", raw("later"))
    (mail / "B").rename(mail / "C")
    before = places(mail)
    assert [row["target"] for row in mine.rows("apply", counted[0]["plan"], "--dry-run")] == ["C", "C"]
    assert places(mail) == before
    mine.rows("apply", counted[0]["plan"])
    assert moved_since(before, mail) == {row["message_id"]: "C" for row in counted}


def test_a_number_is_enough_with_several_accounts_and_an_unknown_one_is_refused(configure, mail):
    for folder in ("one/A", "one/B", "two/A", "two/B"):
        deliver(mail / folder, raw(folder))
    both = configure("".join(f'[accounts.{n}]\nmailbox = "{mail / n}"\nwritable = true\n' for n in ("one", "two")))
    plans = [both.rows("merge", "A", "B", "--dry-run", "--account", name)[0]["plan"] for name in ("one", "two")]
    assert [(row["account"], row["subject"]) for row in both.rows("apply", plans[1])] == [("two", "two/A")]
    for _ in range(KEPT):
        both.rows("merge", "A", "B", "--dry-run", "--account", "one")
    for number in (plans[0], 999):
        refused = both.run("apply", number)
        assert (refused.code, f"There is no plan {number}" in refused.err) == (2, True)


def test_a_plan_that_has_changed_since_it_was_shown_is_refused(mail, tmp_path):
    for folder in "AAB":
        deliver(mail / folder, raw())
    shown = plan_merge(work := Workspace("own", Account(mailbox=mail, writable=True), tmp_path / "state"), "A", "B")
    edited, before = edit(work, shown.number, Edits(rename={1: "C"})), places(mail)
    with pytest.raises(UsageError, match="has been changed"):
        apply_plan(work, shown.number, revision=shown.revision)
    assert places(mail) == before
    assert [moved.target for moved in apply_plan(work, shown.number, revision=edited.revision)] == ["C", "C"]


NUMBERS, MESSAGES = st.integers(1, 3), st.lists(st.integers(0, 5), max_size=3)
EDITS = st.one_of(
    st.builds(Edits, rename=st.dictionaries(NUMBERS, st.sampled_from(["A", "a", "New", "Heap"]), max_size=2)),
    st.builds(Edits, merge=st.lists(st.lists(NUMBERS, min_size=2, max_size=3), max_size=1)),
    st.builds(Edits, drop=st.lists(NUMBERS, max_size=1), restore=st.lists(NUMBERS, max_size=2)),
    st.builds(Edits, untick=MESSAGES, tick=MESSAGES, bar=st.sampled_from([None, "sure", 0.3])),
)


@settings(max_examples=25)
@given(st.lists(EDITS, max_size=5))
def test_whatever_the_edits_the_ticked_mail_goes_where_it_was_shown_and_comes_back(tmp_path_factory, story):
    mail = (root := tmp_path_factory.mktemp("plan")) / "mail"
    for folder in ("A", *["Heap"] * 6):
        deliver(mail / folder, raw())
    sync(work := Workspace("own", Account(mailbox=mail, writable=True), root / "state"))
    with work.store() as store:
        [heap] = (stored.id for stored in store.folders.present() if stored.folder.path == "Heap")
        numbers = store.mirror.newest_in(heap, -1)
        entries = [
            Entry(envelope, number, heap, ticked=at % 2 == 0, sure=at % 2 == 0, confidence=0.2 + at / 10)
            for at, (number, envelope) in enumerate(zip(numbers, store.messages.envelopes(numbers), strict=True))
        ]
        groups = tuple(Group(at + 1, name, tuple(entries[2 * at : 2 * at + 2])) for at, name in enumerate("ABC"))
        shown = save(store, Plan(PlanKind.SORT, store.now(), groups, (heap,), creates=True))
    for edits in story:
        ids = {name: [entries[at].envelope.id for at in getattr(edits, name)] for name in ("tick", "untick")}
        try:
            shown = edit(work, shown.number, replace(edits, **ids))
        except UsageError:
            with work.store() as store:
                assert load(store, shown.number) == shown
    before = places(mail)
    apply_plan(work, shown.number)
    assert moved_since(before, mail) == {entry.envelope.message_id: entry.suggested for entry in shown.ticked}
    undo(work)
    assert places(mail) == before
