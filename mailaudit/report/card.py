"""The report card's figures, and their wording."""

from dataclasses import dataclass

from mailaudit.domain import Verdict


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
    points: tuple[MapPoint, ...] = ()

    def suggestion_marks(self) -> dict[str, float | None]:
        return {
            "The first suggestion was your folder": self.top1,
            "One of the three was": self.top3,
            "For comparison: the sender's usual folder was": self.sender_rule_top1,
            "It was sure": self.sure_share,
            "When sure, it was right": self.sure_right,
        } | ({f"It said to leave what you did not file ({self.left:,})": self.left_found} if self.left else {})

    def audit_marks(self) -> dict[str, float | None]:
        return {
            f"Misfiled messages found, of {self.planted_misfiled}": self.misfiled_found,
            "Of those, sent back to the right folder": self.right_home,
            f"Strays found, of {self.planted_strays}": self.strays_found,
            "Findings that were planted (the rest may be your own slips)": self.report_precision,
        }

    def weak_folders(self) -> list[FolderMark]:
        return [mark for mark in self.folders if mark.replayed >= 3 and mark.top1 is not None and mark.top1 < 0.8][:12]
