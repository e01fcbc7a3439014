"""The report card's verdicts."""

from dataclasses import fields, replace

import pytest

from mailaudit.evaluation.card import Card, FolderMark
from mailaudit.evaluation.verdicts import rulings
from mailaudit.filing.replay import Trial
from support.mail import deliver, raw

BLANK = Card(**{field.name: 0 for field in fields(Card)} | {"folders": (), "longer_trial": Trial(0, 0, 0)})
GOOD = replace(BLANK, replayed=400, top1=0.9, top3=0.97, planted_misfiled=100, misfiled_found=1, trial=Trial(99, 60, 1))


def ruling(about, **figures):
    return next(ruling for ruling in rulings(replace(GOOD, **figures)) if ruling.about == about)


@pytest.mark.parametrize(
    ("about", "figures", "grade"),
    [
        ("suggestions", {}, "yes"),
        ("suggestions", {"top1": 0.6}, "partly"),
        ("suggestions", {"top1": 0.3, "top3": 0.5}, "no"),
        ("suggestions", {"replayed": 12, "top1": 1}, "unknown"),
        ("sure", {"sure_share": 0.5, "sure_right": 0.99}, "yes"),
        ("sure", {"sure_share": 0.5, "sure_right": 0.95}, "no"),
        ("auto_file", {}, "yes"),
        ("auto_file", {"longer_trial": Trial(500, 200, 9)}, "partly"),
        ("auto_file", {"trial": Trial(99, 60, 2)}, "no"),
        ("auto_file", {"trial": Trial(99, 20, 0)}, "unknown"),
        ("auto_file", {"trial": Trial(99, 20, 0), "longer_trial": Trial(500, 200, 1)}, "yes"),
        ("auto_file", {"trial": Trial(99, 20, 1), "longer_trial": Trial(500, 200, 1)}, "unknown"),
        ("auto_file", {"trial": Trial(99, 20, 3)}, "no"),
        ("auto_file", {"trial": Trial(99, 0, 0)}, "no"),
        ("auto_file", {"auto_file_stopped": "You took three back."}, "no"),
        ("findings", {}, "partly"),
        ("findings", {"answered": 20, "accepted": 19}, "yes"),
        ("findings", {"answered": 20, "accepted": 4}, "no"),
        ("findings", {"planted_misfiled": 5}, "unknown"),
    ],
)
def test_the_verdict_follows_the_evidence(about, figures, grade):
    assert ruling(about, **figures).grade == grade


def test_it_says_when_unfiled_mail_counts_against_being_sure():
    assert "you did not file (107 here) counts as wrong" in ruling("sure", left=107).because
    assert "did not file" not in ruling("sure").because


def test_the_confusing_folders_are_named():
    folders = (FolderMark("Tax", 40, 10, 0.5, "Bank", 0), FolderMark("Choir", 9, 3, 2 / 3, "School", 0))
    assert ruling("folders", folders=folders).because == "It tends to take Tax for Bank."


def test_with_too_little_mail_the_page_says_so(local, mail, tmp_path):
    for folder in ("Tax", "Choir"):
        deliver(mail / folder, raw())
    assert local.rows("evaluate", "--html", tmp_path / "card.html") == []
    assert "too little filed mail" in (tmp_path / "card.html").read_text()
