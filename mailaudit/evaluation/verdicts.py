"""What the report card's figures come to, in plain words."""

from dataclasses import dataclass
from enum import StrEnum

from mailaudit.evaluation.card import Card
from mailaudit.filing.replay import describe_trial
from mailaudit.model.suggestion import MOST_WRONG
from mailaudit.views.plain import as_percent, counted, one_line

# With fewer cases, one error more or less is all of what "sure" allows.
FEWEST_CASES = round(1 / MOST_WRONG)
FEWEST_ANSWERS, FEWEST_PLANTED = 10, 20
# So many errors are too many, however few the cases.
TELLING_ERRORS = 3
TRUSTED_FROM, USEFUL_FROM = 0.85, 0.7
_LIMIT = f"It should get at most 1 in {FEWEST_CASES} wrong."


class Grade(StrEnum):
    YES = "yes"
    PARTLY = "partly"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Ruling:
    about: str
    grade: Grade
    verdict: str
    because: str

    @property
    def sign(self) -> str:
        return {Grade.YES: "✓", Grade.PARTLY: "~", Grade.NO: "✗", Grade.UNKNOWN: "?"}[self.grade]


def rulings(card: Card) -> list[Ruling]:
    return [
        Ruling("suggestions", *_suggestions(card)),
        Ruling("sure", *_sure(card)),
        Ruling("auto_file", *_auto_file(card)),
        Ruling("findings", *_findings(card)),
        Ruling("folders", *_folders(card)),
    ]


_Words = tuple[Grade, str, str]


def _suggestions(card: Card) -> _Words:
    if card.replayed < FEWEST_CASES:
        few = f"Only {counted(card.replayed, 'filed message')} could be replayed; it takes {FEWEST_CASES}."
        return Grade.UNKNOWN, "There is too little mail to judge its suggestions.", few
    because = (
        f"The first was your folder {as_percent(card.top1)} of the time, and one of the three {as_percent(card.top3)}."
    )
    if (card.top1 or 0) >= TRUSTED_FROM:
        return Grade.YES, "Trust it to suggest folders.", because
    if (card.top3 or 0) >= USEFUL_FROM:
        return Grade.PARTLY, "Use its suggestions as a shortlist.", because
    return Grade.NO, "Do not rely on its suggestions.", because


def _sure(card: Card) -> _Words:
    cases = round((card.sure_share or 0) * card.replayed + (card.left_sure or 0) * card.left)
    wrong = round(cases * (1 - (card.sure_right or 0)))
    if not cases:
        because = "That takes a record of at most 1 in 50 wrong."
        if card.left:
            because += f" To name a folder for mail that you did not file ({card.left:,} here) counts as wrong."
        return Grade.UNKNOWN, "It is not sure of anything yet.", because
    grade = _against_the_promise(cases, wrong)
    verdict = {
        Grade.YES: "Believe it when it says “sure”.",
        Grade.NO: "Look twice, even when it says “sure”.",
        Grade.UNKNOWN: "It was sure too seldom to tell whether to believe that.",
    }[grade]
    return grade, verdict, f"It was sure of {counted(cases, 'message')}, and got {wrong or 'none'} of them wrong."


def _auto_file(card: Card) -> _Words:
    trial, because = card.trial, describe_trial(card.trial)
    if card.auto_file_stopped:
        return Grade.NO, "Automatic filing is not advisable for now.", f"{card.auto_file_stopped} {because}"
    if not trial.filed:
        return Grade.NO, "Automatic filing would do nothing yet.", because
    longer = card.longer_trial
    month, earlier = (_against_the_promise(result.filed, result.wrong) for result in (trial, longer))
    if month != earlier != Grade.UNKNOWN:
        because += f" Counting earlier months too, it got {longer.wrong or 'none'} of {longer.filed:,} wrong."
    if (month, earlier) == (Grade.YES, Grade.NO):
        return Grade.PARTLY, "If you try automatic filing, check what it files.", f"{because} {_LIMIT}"
    if Grade.NO in (month, earlier):
        return Grade.NO, "Automatic filing is not advisable.", f"{because} {_LIMIT}"
    # The months before may stand in for a quiet one, but never excuse an error in it.
    if month == Grade.YES or (earlier == Grade.YES and not trial.wrong):
        return Grade.YES, "Automatic filing is advisable.", f"{because} {_LIMIT}"
    few = f"It takes {FEWEST_CASES} in a month to tell."
    return Grade.UNKNOWN, "There is too little mail to advise automatic filing.", f"{because} {few}"


def _against_the_promise(cases: int, wrong: int) -> Grade:
    if cases < FEWEST_CASES and wrong < TELLING_ERRORS:
        return Grade.UNKNOWN
    return Grade.YES if wrong <= cases * MOST_WRONG else Grade.NO


def _findings(card: Card) -> _Words:
    """Planted faults never earn more than "partly": real slips are harder to see."""
    if card.answered >= FEWEST_ANSWERS:
        share = card.accepted / card.answered
        because = f"You accepted {card.accepted} of the last {card.answered} that you answered."
        if share >= TRUSTED_FROM:
            return Grade.YES, "Its findings are worth following.", because
        if share >= 0.5:
            return Grade.PARTLY, "Check its findings one by one.", because
        return Grade.NO, "Most of its findings are wrong here.", because
    unanswered = f"Answer {FEWEST_ANSWERS} real findings, and this is judged on those."
    if card.planted_misfiled < FEWEST_PLANTED:
        return Grade.UNKNOWN, "There is too little mail to judge its findings.", unanswered
    because = f"It found {as_percent(card.misfiled_found)} of the slips that were planted for a test. {unanswered}"
    if (card.misfiled_found or 0) >= 0.5:
        return Grade.PARTLY, "It finds misfiled mail in a test; check each finding.", because
    return Grade.PARTLY, "Expect it to miss most misfiled mail.", because


def _folders(card: Card) -> _Words:
    if card.replayed < FEWEST_CASES:
        return Grade.UNKNOWN, "There is too little mail to tell which folders confuse it.", ""
    if not (weak := card.weak_folders()):
        return Grade.YES, "No folder often confuses it.", ""
    pairs = "; ".join(f"{mark.folder} for {mark.mistaken_for or 'no folder'}" for mark in weak[:3])
    verdict = f"{counted(len(weak), 'folder')} {'confuses' if len(weak) == 1 else 'confuse'} it."
    return Grade.PARTLY, verdict, one_line(f"It tends to take {pairs}.")
