"""What the default method reports, and what it must not."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from mailaudit.audit.judging import score_cache
from mailaudit.demo.mailbox import generate
from mailaudit.model.evidence import Evidence
from mailaudit.model.ranker import KINDS, Ranker, _Table
from support.command import Installation
from support.mail import deliver, raw, write_maildirs


@pytest.fixture(scope="module")
def tidy():
    return [replace(letter, folder=letter.home or letter.folder) for letter in generate() if letter.fault != "stray"]


def of(letters, folder):
    return [letter for letter in letters if letter.folder == folder]


def refiled(letters, chosen, folder):
    return [replace(letter, folder=folder) if letter in chosen else letter for letter in letters]


def longest_thread(letters):
    last = max(letters, key=lambda letter: letter.raw.count(b".example>"))
    return [letter for letter in letters if letter.message_id.encode() in last.raw]


def test_a_tidy_mailbox_yields_nothing(local, mail, tidy):
    write_maildirs(mail, tidy)
    assert local.rows("audit") == local.rows("advice") == []
    assert "nothing looks out of place" in local.run("audit").out


def test_with_too_little_mail_it_says_so(local, mail, letters):
    write_maildirs(mail, letters[:20])
    assert "too little filed mail" in local.run("audit").out


def test_a_whole_thread_in_the_wrong_place_is_one_finding(local, mail, tidy):
    thread = longest_thread(of(tidy, "Clients/Harbour Books"))
    write_maildirs(mail, refiled(tidy, thread, "Travel"))
    rows = local.rows("audit")
    assert len(thread) > 3
    assert {row["message_id"] for row in rows} == {letter.message_id for letter in thread}
    assert len({(row["finding"], row["suggested"]) for row in rows}) == 1
    assert f"and {len(thread) - 1} more in its thread" in local.run("audit").out


@pytest.mark.parametrize("others", [0, 1e-9, 1e-8, 3e-8])
def test_chances_that_round_to_one_do_not_silence_the_audit(local, mail, tidy, monkeypatch, others):
    def rounded(*arguments):
        scores = score_topics(*arguments)
        scores.chances[scores.chances[:, 0] > 0.9] = [1] + [others] * (scores.chances.shape[1] - 1)
        return scores

    score_topics, thread = score_cache.score_topics, longest_thread(of(tidy, "Clients/Harbour Books"))
    monkeypatch.setattr(score_cache, "score_topics", rounded)
    write_maildirs(mail, refiled(tidy, thread, "Travel"))
    assert {row["message_id"] for row in local.rows("audit")} == {letter.message_id for letter in thread}


def test_copies_do_not_vouch_for_each_other(local, mail, tidy):
    write_maildirs(mail, tidy)
    original = of(generate(seed=1), "Money/Bank")[0]
    for number in range(15):
        deliver(mail / "Choir", original.raw.replace(b"Message-ID: <", b"Message-ID: <%d" % number))
    assert [row["suggested"] for row in local.rows("audit")] == ["Money/Bank"] * 15


def test_a_two_word_reply_belongs_with_its_thread(local, mail, tidy, tmp_path):
    write_maildirs(mail, tidy)
    parent = longest_thread(of(tidy, "Home"))[-1]
    reply = raw(
        "",
        "Fine, thanks",
        "stranger@elsewhere.example",
        parent.sent.timestamp() + 60,
        In_Reply_To=f"<{parent.message_id}>",
    )
    (tmp_path / "reply.eml").write_bytes(reply)
    best = local.rows("suggest", tmp_path / "reply.eml")[0]["suggestions"][0]
    assert (best["folder"], "in its thread" in best["reason"]) == ("Home", True)
    deliver(mail / "Home", reply)
    assert local.rows("audit") == []


def test_a_message_in_several_folders_is_right_in_all(local, mail, tidy):
    write_maildirs(mail, tidy)
    for folder in ("Choir", "School"):
        deliver(mail / folder, of(generate(seed=1), "Travel")[0].raw)
    deliver(mail / "Choir", of(tidy, "Travel")[0].raw)
    assert local.rows("audit") == []


def test_tiny_folders_do_not_look_wrong(local, mail, tidy):
    travel = of(tidy, "Travel")
    write_maildirs(mail, refiled(refiled(tidy, travel[:1], "Honeymoon"), travel[1:4], "Conference"))
    assert local.rows("audit") == []


def test_nobody_is_sent_to_the_parent_folder(local, mail, tidy):
    write_maildirs(
        mail, refiled(refiled(tidy, of(tidy, "Money/Bank"), "Money"), of(tidy, "Money/Bank")[:1], "Money/Tax")
    )
    assert local.rows("audit") == []


def test_inbox_workflow_archive_and_year_trees_give_no_finding(local, mail, tidy):
    def arranged(number, letter):
        year = 2019 + number % 6
        dated = re.sub(rb"(Date: ).*? (\d+ \w+) \d{4}", rb"\g<1>\2 %d" % year, letter.raw.replace(b"29 Feb", b"28 Feb"))
        homes = {
            "Clients/Harbour Books": f"{year}/Harbour",
            "Clients/Kestrel Cycles": f"{year}/Kestrel",
            "Money/Tax": f"Tax {year}",
            "Travel": f"Travel/{year}",
        }
        anywhere = {0: "INBOX", 1: "Sent", 2: "To-do", 3: "@Waiting", 4: f"Archive/{year}", 5: f"Archive/{year}"}
        return replace(letter, folder=anywhere.get(number % 23) or homes.get(letter.folder, letter.folder), raw=dated)

    write_maildirs(mail, [arranged(number, letter) for number, letter in enumerate(tidy)])
    assert local.rows("audit") == local.rows("advice") == []
    roles = {row["folder"]: row["role"] for row in local.rows("folders")}
    assert [roles[f"Archive/{year}"] for year in range(2019, 2025)] == ["time"] * 6

    slip = arranged(8, of(generate(seed=1), "Clients/Harbour Books")[0])
    deliver(mail / "Choir", slip.raw)
    assert [row["suggested"] for row in local.rows("audit")] == ["2021/Harbour"]


def test_folders_that_cannot_be_told_apart_are_one_piece_of_advice(local, mail, tidy):
    bank = of(tidy, "Money/Bank")
    write_maildirs(
        mail, refiled(tidy, [bank[at] for at in np.random.default_rng(0).permutation(len(bank))[:25]], "Banking")
    )
    assert local.rows("audit") == []
    assert [(row["kind"], row["folders"]) for row in local.rows("advice")] == [("twins", ["Banking", "Money/Bank"])]


def test_strays_of_one_kind_become_a_proposal(local, files):
    [proposal] = local.rows("advice")
    assert proposal["name"] == "Biscuit"
    assert ["Biscuit" in member["subject"] for member in proposal["messages"]] == [True] * 3


def test_a_reason_can_be_checked_against_the_long_form(local, files):
    finding = local.rows("audit")[0]
    [explanation] = local.rows("explain", finding["id"][:8].upper())
    assert finding["reason"].startswith(f"All 10 most similar messages are in {finding['suggested']}.")
    assert [suggestion["folder"] for suggestion in explanation["nearest"]] == [finding["suggested"]] * 10
    assert finding["examples"] == explanation["nearest"][:3]
    text = files[finding["message_id"]].read_text().lower()
    assert [phrase in text for phrase in finding["phrases"]] == [True] * 4
    assert f"belongs in {finding['suggested']}" in local.run("explain", finding["id"]).out
    assert [local.run("explain", wrong).code for wrong in ("0" * 12, "%")] == [2, 2]


def test_the_rankers_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    evidence = Evidence(np.zeros((20, 4), int), rng.random((20, 4, KINDS), np.float32), np.zeros((20, 4), np.float32))
    targets = rng.integers(0, 4, 20)
    weights = Ranker.untrained().weights + rng.normal(0, 0.2, len(Ranker.untrained().weights))
    numeric = approx_fprime(weights, lambda at: Ranker(at)._loss(_Table.of(evidence), targets)[0], 1e-3)
    np.testing.assert_allclose(Ranker(weights)._loss(_Table.of(evidence), targets)[1], numeric, atol=0.03)


def test_a_lone_stray_in_a_tidy_mailbox_is_sent_nowhere(local, files):
    [row] = [row for row in local.rows("audit") if "dumpling" in row["subject"]]
    assert (row["verdict"], row["suggested"]) == ("stray", None)


def test_many_plain_mistakes_do_not_excuse_each_other(local, mail, tidy):
    folders = sorted({letter.folder for letter in tidy} - {"INBOX", "Sent"})
    slips = [letter for letter in tidy if letter.alone and letter.folder in folders][::8]
    wrong = {slip: folders[folders.index(slip.folder) - 1 - number % 7] for number, slip in enumerate(slips)}
    write_maildirs(mail, [replace(letter, folder=wrong.get(letter, letter.folder)) for letter in tidy])
    assert {row["message_id"]: row["suggested"] for row in local.rows("audit")} == {
        slip.message_id: slip.folder for slip in slips
    }


def test_a_later_audit_gathers_evidence_only_near_what_changed(local, mail, files, monkeypatch, tmp_path):
    local.run("audit")
    new = of(generate(seed=1), "Money/Bank")[0]
    deliver(mail / "Choir", new.raw)
    asked, score_topics = [], score_cache.score_topics
    monkeypatch.setattr(
        score_cache, "score_topics", lambda *given: asked.append(len(given[1].placements)) or score_topics(*given)
    )
    later = {row["message_id"]: row["suggested"] for row in local.rows("audit")}
    assert 0 < sum(asked) < len(files) / 3
    from_scratch = Installation(tmp_path / "other", "--mailbox", mail).rows("audit")
    assert later == {row["message_id"]: row["suggested"] for row in from_scratch}
    assert later[new.message_id] == "Money/Bank"
