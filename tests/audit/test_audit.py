"""The audit from the command line, on mail on disk."""

import math
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from mailaudit.demo.mailbox import generate
from mailaudit.findings.finding import Method
from mailaudit.learning import space
from mailaudit.vectors import forest, health, installed
from support.command import mailaudit, up_to_rounding
from support.mail import deliver, raw, write_maildirs

methods = pytest.mark.parametrize("method", list(Method))


@methods
def test_the_demo_finds_what_was_planted(letters, method):
    rows = {row["message_id"]: row for row in mailaudit("demo", "--format", "jsonl", "--method", method).rows}
    misfiled = {id_: row["suggested"] for id_, row in rows.items() if row["verdict"] == "misfiled"}
    assert misfiled == {letter.message_id: letter.home for letter in letters if letter.fault == "misfiled"}
    assert any(
        rows[letter.message_id]["verdict"] == "stray"
        for letter in letters
        if letter.fault == "stray" and letter.message_id in rows
    )


@pytest.mark.slow
def test_the_demo_goes_on_to_sort_a_heap_and_to_catch_a_drag():
    shown = mailaudit("demo").out
    assert re.search(r"Archive: 200 messages. Sure of 1\d\d,", shown)
    assert "14 messages went from School to Travel" in shown


@methods
def test_all_lists_every_filed_message_and_no_system_folder(local, mail, files, letters, method):
    for name in ("Gesendete Elemente", "Éléments supprimés", "SPAM", "Drafts", "[Gmail]/Sent Mail"):
        deliver(mail / name, raw(name))
    deliver(mail / "Home", b"\n")
    rows = local.rows("audit", "--all", "--method", method)
    assert {row["message_id"] for row in rows} == {""} | {
        letter.message_id for letter in letters if letter.folder not in ("INBOX", "Sent")
    }
    assert all(math.isfinite(row["misfile_score"] + row["stray_score"]) for row in rows)


@methods
@pytest.mark.parametrize("exact_below", [10, 10**6], ids=["as if large", "small"])
def test_new_mail_is_folded_in_and_judged(local, mail, files, monkeypatch, method, exact_below):
    monkeypatch.setattr(installed, "EXACT_BELOW", exact_below)
    monkeypatch.setattr(space, "SAMPLE", 25 * exact_below)
    first = local.run("audit", "--method", method)
    again = local.run("audit", "--method", method)
    assert (again.out, "Embedded" in again.err, "nothing new" in again.err) == (first.out, False, True)
    new = next(letter for letter in generate(seed=1) if letter.folder == "Money/Bank" and letter.fault == "ok")
    deliver(mail / "Choir", new.raw)
    after = local.run("audit", "--method", method, "--format", "jsonl")
    assert "Embedded 1 new" in after.err
    assert {row["message_id"]: row["suggested"] for row in after.rows}[new.message_id] == "Money/Bank"


def test_much_new_mail_brings_a_refit(local, mail, files):
    local.run("audit")
    write_maildirs(mail, generate(seed=1))
    assert "new fit" in local.run("audit").err


def test_a_move_changes_the_verdict_and_embeds_nothing(local, mail, files, letters):
    slip = next(letter for letter in letters if letter.fault == "misfiled")
    assert slip.message_id in {row["message_id"] for row in local.rows("audit")}
    files[slip.message_id].rename(mail / slip.home / "cur/moved:2,S")
    after = local.run("audit", "--format", "jsonl")
    assert "Embedded" not in after.err
    assert slip.message_id not in {row["message_id"] for row in after.rows}


@pytest.mark.parametrize("name", ["mail/cells-*", "traits/rows-*", "mail/manifest"])
def test_a_damaged_cache_is_rebuilt(local, files, name):
    before = local.rows("audit")
    [file] = local.state.glob(f"*cache/*/{name}")
    whole = file.read_bytes()
    file.unlink()
    file.write_bytes(whole[: len(whole) // 2])
    assert local.rows("audit") == up_to_rounding(before) != []


def test_an_addition_that_was_cut_off_leaves_the_cache_good(local, mail, files):
    local.run("audit")
    for file in local.state.glob("*cache/*/*/*-*"):
        with file.open("ab") as stream:
            stream.write(b"torn")
    new = next(letter for letter in generate(seed=1) if letter.folder == "Money/Bank" and letter.fault == "ok")
    deliver(mail / "Choir", new.raw)
    assert "Embedded 1 new" in local.run("audit").err
    again = local.run("audit")
    assert ("Embedded" in again.err, "Money/Bank" in again.out) == (False, True)


def test_without_annoy_the_search_is_exact_and_status_says_what_it_would_gain(local, files, monkeypatch):
    monkeypatch.setattr(installed, "EXACT_BELOW", 10)
    with_annoy = local.rows("audit")
    assert local.rows("status")[0]["advice"] == []
    monkeypatch.setitem(sys.modules, "annoy", None)
    assert local.rows("audit") == up_to_rounding(with_annoy) != []
    shutil.rmtree(local.state / "mailaudit-cache")
    assert {row["id"] for row in local.rows("audit")} == {row["id"] for row in with_annoy}
    status = local.run("status")
    assert (status.code, "pip install annoy" in status.out) == (0, True)


def test_an_index_with_wrong_answers_is_not_used(local, files, monkeypatch):
    exact = local.rows("audit")
    shutil.rmtree(local.state / "mailaudit-cache")
    monkeypatch.setattr(installed, "EXACT_BELOW", 10)
    monkeypatch.setattr(forest, "POOL", 10)
    monkeypatch.setattr(forest, "seeds_of", lambda index: np.zeros((index.get_n_items(), 1), int))
    assert local.rows("audit") == up_to_rounding(exact)
    assert "ANNOY_COMPILER_ARGS" in local.run("status").out


def test_an_annoy_that_crashes_is_found_out_in_another_process(tmp_path, monkeypatch):
    (tmp_path / "annoy.py").write_text("import os\nos._exit(139)")
    monkeypatch.syspath_prepend(tmp_path)
    assert "does not run" in health.annoy_fault.__wrapped__()


@pytest.mark.parametrize(
    ("folders", "why"),
    [([], "no mail"), (["INBOX", "Sent"], "No mail is filed"), (["INBOX", "Tax"], "one folder, Tax")],
)
def test_with_nothing_to_compare_it_says_why(local, mail, folders, why):
    (mail / "Empty/cur").mkdir(parents=True)
    for folder in folders:
        deliver(mail / folder, raw())
    assert why in local.run("audit").out
    as_rows = local.run("audit", "--format", "jsonl")
    assert (as_rows.rows, why in as_rows.err) == ([], True)


@methods
@pytest.mark.parametrize("texts", [["", ""], ["same", "same"], ["alpha", "beta", "alpha beta"]])
def test_tiny_mailboxes_do_not_break_it(local, mail, texts, method):
    for number, text in enumerate(texts):
        deliver(mail / "AB"[number % 2], raw("", text))
    assert local.run("audit", "--all", "--method", method).code == 0


def test_escapes_and_markup_in_mail_stay_text(local, mail, files):
    subject = b"=?utf-8?Q?=1B[2J[bold]x[/red]=C2=9B=E2=80=AE?="
    file = deliver(mail / "\x1b]0;title\x07[blink]", b"Subject: " + subject + b"\n\n\x1b[31mred")
    for outcome in (local.run("audit", "--all"), mailaudit("inspect", file)):
        assert "[bold]x[/red]" in outcome.out
        assert not set("\x1b\x07\x9b\u202e") & set(outcome.out + outcome.err)


def test_state_from_a_newer_release_or_damaged_is_left_alone(local, files):
    local.sync()
    database = local.state / "mailaudit.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 999")
    assert "Upgrade mailaudit" in local.run("sync").err
    database.write_bytes(b"not a database" * 100)
    outcome = local.run("sync")
    assert (outcome.code, "is damaged" in outcome.err) == (1, True)
    assert database.read_bytes() == b"not a database" * 100


def test_sync_starts_without_the_numerical_libraries(local, files):
    call = [sys.executable, "-X", "importtime", "-m", "mailaudit", "sync", *local.options, "--state", local.state]
    imports = subprocess.run(call, capture_output=True, text=True, check=True).stderr
    assert "mailaudit.sync.run" in imports
    assert [name for name in ("numpy", "jinja2", "upgrade.queued") if name in imports] == []
