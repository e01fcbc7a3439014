"""How one account is doing."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import computed_field

from mailaudit.config import AutoFile
from mailaudit.model.suggestion import RunningScore
from mailaudit.views.plain import counted, moment, one_line, percent
from mailaudit.views.row import Hidden, Row, Time, described


@dataclass
class Health(Row):
    account: str
    daemon: bool
    folders: int = 0
    messages: int = 0
    findings: int = 0
    accidents: Hidden[list[str]] = field(default_factory=list)  # each in a sentence
    last_sync: Time | None = None
    last_audit: Time | None = None
    last_digest: Time | None = None
    next_audit: Time | None = None
    problems: list[str] = field(default_factory=list)
    advice: Annotated[list[str], described("On things that work, but could work better")] = field(default_factory=list)
    obstacle: Annotated[str, described("Why the last audit could judge nothing, if so")] = ""
    score: RunningScore = field(default_factory=RunningScore)
    auto_file: AutoFile = AutoFile.OFF
    auto_filed: Annotated[int, described("How many messages it has filed by itself in the last 24 hours")] = 0
    needs_folders: Annotated[bool, described("There is mail, and next to none of it in topics: see organise")] = False

    @computed_field
    def ok(self) -> bool:
        return not self.problems

    @computed_field(description="How many of the findings are mishaps")
    def mishaps(self) -> int:
        return len(self.accidents)


ORGANISE = "`mailaudit organise` proposes some, and moves nothing until you agree."


def _score_lines(score: RunningScore) -> list[str]:
    if not score.answers:
        return []
    sure = f"Sure: of {percent(score.sure_share)} of those, and then right {score.sure_right or 0:.1%} of the time"
    return [
        f"First suggestion: right for {percent(score.top1)} of the last {counted(score.answers, 'filed message')}",
        sure if score.bar else "Sure: of nothing yet. That takes a record of at most 1 in 50 wrong",
    ]


def status_text(status: Health, now: float) -> str:
    upcoming = moment(max(status.next_audit, now)) if status.next_audit else "none: the daemon is not running"
    size = f"{counted(status.messages, 'message')} in {counted(status.folders, 'folder')}"
    state = "no folders to learn from" if status.needs_folders else "OK"
    filing = f"Filed by itself ({status.auto_file}): {counted(status.auto_filed, 'message')} in the last 24 hours"
    lines = [
        f"{status.account}: {'needs attention' if status.problems else state}",
        f"{size}, {counted(status.findings, 'open finding')}",
        f"Last good sync: {moment(status.last_sync)}",
        f"Last audit: {moment(status.last_audit)}",
        f"Last digest: {moment(status.last_digest)}",
        f"Next audit: {upcoming}",
        *_score_lines(status.score),
        *[filing] * (status.auto_file != AutoFile.OFF),
        *[f"Too little of your mail is in folders of your own. {ORGANISE}"] * status.needs_folders,
        *(f"{mishap} Answer with `mailaudit review`." for mishap in status.accidents),
        *status.problems,
        *status.advice,
    ]
    return "\n  ".join(map(one_line, lines))
