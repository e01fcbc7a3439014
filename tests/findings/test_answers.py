from dataclasses import replace

import pytest

from mailaudit.demo.mailbox import generate
from mailaudit.findings.open import open_findings
from mailaudit.store.account import open_account
from support.mail import deliver, write_maildirs


def reported(installation):
    return {row["id"] for row in installation.rows("audit")}


def bank_mail(count):
    return [
        letter
        for letter in generate(seed=1)
        if letter.folder == "Money/Bank" and b"<service@" in letter.raw and letter.fault == "ok"
    ][::5][:count]


def test_a_keep_outlasts_renames_new_uids_and_refits(audited, remote, user):
    kept = audited[0]
    remote.run("keep", kept["id"])
    user.server.renumber(user, kept["folder"])
    remote.sync()
    user.rename(kept["folder"], "Renamed")
    remote.sync()
    user.rename("Renamed", "Again")
    user.add_letters(generate(seed=2)[:150])
    outcome = remote.run("audit", "--format", "jsonl")
    assert "new fit" in outcome.err
    assert {kept["id"], audited[1]["id"]} & {row["id"] for row in outcome.rows} == {audited[1]["id"]}
    remote.run("keep", kept["id"], "--forget")
    assert kept["id"] in reported(remote)


def test_undoing_a_rule_brings_back_every_finding_that_it_settled(local, mail, files):
    for letter in bank_mail(2):
        deliver(mail / "Choir", letter.raw)
    first, second = (row["id"] for row in local.rows("audit") if row["suggested"] == "Money/Bank")
    before = local.status()["findings"]
    [sender], [pair] = (
        local.rows("keep", *asked) for asked in ((first, "--sender"), ("--folders", "Choir", "Money/Bank"))
    )
    assert local.status()["findings"] == before - 2
    local.rows("undo", "--batch", pair["batch"])
    assert local.status()["findings"] == before - 2
    local.rows("undo", "--batch", sender["batch"])
    assert local.status()["findings"] == before and local.rows("keep", "--list") == []
    assert local.rows("explain", second)[0]["verdict"] == "misfiled"


def test_a_sender_can_be_fine_in_a_folder(local, mail, files):
    before, (first, later) = reported(local), bank_mail(2)
    deliver(mail / "Choir", first.raw)
    [new] = reported(local) - before
    assert "Mail from service@alderbank.example is fine in Choir" in local.run("keep", new, "--sender").out
    deliver(mail / "Choir", later.raw)
    assert reported(local) == before


def test_a_pair_of_folders_can_be_left_alone(local, files):
    slip = local.rows("audit")[0]
    local.run("keep", "--folders", slip["suggested"], slip["folder"])
    assert slip["id"] not in reported(local)
    assert [row["kind"] for row in local.rows("keep", "--list")] == ["pair"]
    local.run("keep", "--folders", slip["folder"], slip["suggested"], "--forget")
    assert slip["id"] in reported(local)


def test_a_move_in_any_client_is_an_answer(local, mail, files, tmp_path):
    first, second = (row for row in local.rows("audit")[:2])
    elsewhere = mail / "Clients/Harbour Books/cur/elsewhere"
    files[first["message_id"]].rename(elsewhere)
    home = files[second["message_id"]].rename(mail / second["suggested"] / "cur/home")
    assert not {first["id"], second["id"]} & reported(local)
    home.rename(files[second["message_id"]])
    assert second["id"] not in reported(local)
    local.run("digest", "--preview", tmp_path / "digest.txt")
    assert "You accepted 1 of the last 2 findings" in (tmp_path / "digest.txt").read_text()


def test_repeated_rejections_make_it_report_less(local, mail, files):
    before = reported(local)
    write_maildirs(mail, [replace(letter, folder="Clients/Harbour Books") for letter in bank_mail(4)])
    *rejected, spared = reported(local) - before
    assert len(rejected) == 3
    local.run("keep", *rejected)
    assert spared not in reported(local)


def test_review_takes_one_key_a_finding(audited, remote, user):
    before = user.without_uids()
    outcome = remote.run("review", stdin="nnnkumxkq")
    assert (outcome.code, outcome.out.count("Moved"), outcome.out.count("Undone")) == (0, 1, 1)
    assert len({row["id"] for row in audited} - reported(remote)) == 2
    assert len(remote.rows("keep", "--list")) == 2
    remote.run("undo")
    assert user.without_uids() == before


def test_review_shows_the_text_and_all_of_it_on_request(local, mail, letters):
    more = b"\r\n\x1b[2J[bold]again\r\n" + b"\r\n.\r\n" * 8 + b"Finis\r\n"
    write_maildirs(
        mail, [replace(letter, raw=letter.raw + more) if letter.fault != "ok" else letter for letter in letters]
    )
    start, whole = (local.run("review", stdin=keys).out for keys in ("q", "tq"))
    assert ("[2J[bold]again" in start, "Finis" in start, "Finis" in whole) == (True, False, True)
    assert "\x1b" not in whole


@pytest.mark.parametrize("fate", ["merged into it", "swallowed by it", "deleted"])
def test_a_finding_goes_when_its_two_folders_become_one(audited, remote, user, fate):
    slip = audited[0]
    gone, other = (slip["folder"], slip["suggested"])[:: 1 if fate == "merged into it" else -1]
    if fate != "deleted":
        user.move(gone, other)
    with user.client() as client:
        client.delete_folder(gone)
    remote.sync()
    with open_account(remote.state, "work") as store:
        left = open_findings(store).findings
    assert left
    assert slip["id"] not in {finding.envelope.id for finding in left}
    assert not any(finding.suggested in (finding.folder, gone) for finding in left)


def test_a_message_without_a_sender_has_none_to_keep(local, mail):
    deliver(mail / "Tax", b"Subject: Nobody's\n\nA note.\n")
    local.sync()
    refused = local.run("keep", local.id_of("Nobody''s"), "--sender")
    assert refused.code == 2 and "names no sender" in refused.err and local.rows("keep", "--list") == []
