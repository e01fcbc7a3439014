"""How sure a finding about one message is, what it rests on, and whether its explanation bears it out."""

import re
from dataclasses import replace

import numpy as np
import pytest

from mailaudit.audit.judging import rates
from mailaudit.audit.judging.decision import Fault
from mailaudit.demo.mailbox import generate
from mailaudit.learning import lessons
from support import hard_mailbox
from support.mail import write_maildirs

BANK = "Money/Bank"


@pytest.fixture(scope="module")
def tidy():
    return [letter for letter in generate() if letter.fault == "ok" and letter.folder != "INBOX"]


def ratios_with(rate, count=40_000):
    """Exact likelihood ratios for a sign that is 3 deviations higher in a slip, and which are slips."""
    rng = np.random.default_rng(0)
    slipped, ratios = rng.random(count) < rate, np.zeros((count, len(Fault)))
    ratios[:, Fault.SLIP] = np.exp(3 * rng.normal(3 * slipped) - 4.5)
    return ratios, slipped


@pytest.mark.parametrize("rate", [0.003, 0.03])
def test_the_accounts_own_rate_makes_confidences_true(rate):
    ratios, slipped = ratios_with(rate)
    own = rates.own_rates(ratios, np.ones(len(ratios)))
    chances = rates.chances(ratios, own).sum(axis=1)
    assert own[Fault.SLIP] == pytest.approx(rate, rel=0.25)
    assert slipped[chances > 0.5].mean() == pytest.approx(chances[chances > 0.5].mean(), abs=0.06)


def test_faults_that_were_put_right_still_count_towards_the_rate():
    ratios, _ = ratios_with(0.003, 2000)
    before, after = (rates.own_rates(ratios, np.ones(len(ratios)), accepted)[Fault.SLIP] for accepted in (0, 20))
    assert after > 2 * before


def test_answers_shift_the_odds_to_what_they_bear_out():
    stated, unshifted = [0.9] * 50, [0.0] * 50
    assert rates.shift_for([], [], []) == 0
    assert rates.shift_for(stated, unshifted, [True] * 45 + [False] * 5) == 0
    half = [True, False] * 25
    shift = rates.shift_for(stated, unshifted, half)
    assert shift == pytest.approx(-np.log(9), abs=0.25)
    # Findings that were already stated at the corrected odds are not corrected twice.
    assert rates.shift_for([0.5] * 50, [-np.log(9)] * 50, half) == shift


def test_rejections_lower_the_confidence_of_other_findings(local, files):
    *others, last = local.rows("audit")
    first = others.pop(0)
    local.run("keep", *(row["id"] for row in [*others, last] if row["finding"] != first["finding"]))
    [after] = [row for row in local.rows("audit", "--all") if row["id"] == first["id"]]
    odds = [row / (1 - row) for row in (first["confidence"], after["misfile_score"] + after["stray_score"])]
    assert odds[1] < odds[0] / 10


def test_every_verdict_is_the_likeliest_line_of_its_explanation(local, mail):
    write_maildirs(mail, [letter for letter in hard_mailbox.generate()[0] if letter.day < 240])
    rows = local.rows("audit")
    least_sure = [[row for row in rows if row["verdict"] == verdict][-3:] for verdict in ("misfiled", "stray")]
    assert all(least_sure)
    for row in (*least_sure[0], *least_sure[1]):
        [told] = local.rows("explain", row["id"])
        chances = {row["folder"]: row["confidence"] for row in told["candidates"]} | {None: told["leave"]}
        assert max(chances, key=chances.get) == row["suggested"]
        assert chances[row["folder"]] == pytest.approx(1 - row["confidence"], abs=1e-3)


def test_a_strays_reason_is_confirmed_by_a_search_of_its_folder(local, files, letters):
    [row] = [row for row in local.rows("audit") if "dumpling" in row["subject"]]
    others = [
        letter.raw.lower()
        for letter in letters
        if letter.folder == row["folder"] and letter.message_id != row["message_id"]
    ]
    words = [word.encode() for word in re.findall("“(.+?)”", row["reason"])]
    assert f"None of the {len(others)} other messages in {row['folder']} speaks of" in row["reason"]
    assert words and all(word in files[row["message_id"]].read_bytes().lower() for word in words)
    assert not any(word in other for word in words for other in others)


def test_what_mailaudit_sorted_has_no_vote_until_the_owner_could_object(remote, user, tidy, monkeypatch):
    user.add_letters(tidy)
    user.add_letters([replace(letter, folder="Archive") for letter in generate(seed=1) if letter.fault == "ok"])
    sorted_ = {row["id"] for row in remote.rows("sort", "Archive", "--apply") if row["batch"]}
    rows = [row for row in remote.rows("audit", "--all") if row["folder"] == BANK and row["id"] in sorted_]
    assert len(rows) > 10 and {row["verdict"] for row in rows} == {"ok"}

    def witnesses():
        return {other_row["id"] for row in rows[:3] for other_row in remote.rows("explain", row["id"])[0]["nearest"]}

    assert witnesses() and not witnesses() & sorted_
    monkeypatch.setattr(lessons, "UNCONFIRMED_SECONDS", -60)
    assert witnesses() & sorted_
