"""The report card's figures, and their wording."""

from dataclasses import dataclass

from mailaudit.filing.replay import Trial
from mailaudit.findings.finding import Verdict
from mailaudit.views.row import Hidden


@dataclass(frozen=True)
class FolderMark:
    folder: str
    messages: int
    replayed: int
    top1: float | None
    mistaken_for: str | None
    findings: int


@dataclass(frozen=True)
class ConfidenceBand:
    lowest: float
    highest: float
    messages: int
    right: float


@dataclass(frozen=True)
class MapPoint:
    x: float
    y: float
    folder: str
    subject: str
    verdict: Verdict


@dataclass(frozen=True)
class Card:
    """Shares are None where there was nothing to count."""

    account: str
    messages: int
    replayed: int
    top1: float | None
    top3: float | None
    sender_rule_top1: float | None
    sure_share: float | None
    sure_right: float | None
    left: int  # replayed too: mail that was archived, deleted or left in the inbox
    left_found: float | None
    left_sure: float | None
    planted_misfiled: int
    misfiled_found: float | None
    right_home: float | None
    planted_strays: int
    strays_found: float | None
    report_precision: float | None
    findings: int
    bands: tuple[ConfidenceBand, ...]
    folders: tuple[FolderMark, ...]  # the weakest first
    trial: Trial  # of filing by itself, as `autofile` has it
    longer_trial: Trial  # over all that was replayed
    points: Hidden[tuple[MapPoint, ...]] = ()
    answered: int = 0  # of the latest real findings
    accepted: int = 0
    auto_file_stopped: str = ""

    def suggestion_marks(self) -> dict[str, float | None]:
        return {
            "The first suggestion was your folder": self.top1,
            "One of the three was": self.top3,
            "For comparison: the sender's usual folder was": self.sender_rule_top1,
            "It was sure": self.sure_share,
            "When sure, it was right": self.sure_right,
        } | ({f"It said to leave what you did not file ({self.left:,})": self.left_found} if self.left else {})

    def answer_marks(self) -> dict[str, float | None]:
        label = f"Findings that you accepted, of the last {self.answered} that you answered"
        return {label: self.accepted / self.answered} if self.answered else {}

    def audit_marks(self) -> dict[str, float | None]:
        marks = {
            f"Misfiled messages found, of {self.planted_misfiled}": self.misfiled_found,
            "Of those, sent back to the right folder": self.right_home,
            f"Strays found, of {self.planted_strays}": self.strays_found,
            "Findings that were planted (the rest may be your own slips)": self.report_precision,
        }
        return {label: share for label, share in marks.items() if share is not None}

    def weak_folders(self) -> list[FolderMark]:
        """Those with the most misses first. One miss is no pattern."""
        return [
            folder
            for folder in self.folders
            if folder.top1 is not None and folder.top1 < 0.8 and round(folder.replayed * (1 - folder.top1)) > 1
        ]
