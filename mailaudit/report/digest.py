"""The digest, as a mail."""

import email.utils
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP

from mailaudit.domain import DIGEST_DOMAIN, Finding, Moved, Proposal, Twins
from mailaudit.report.pages import render
from mailaudit.report.plain import counted, one_line


@dataclass(frozen=True)
class Notice:
    since: float
    message: str


@dataclass(frozen=True)
class Digest:
    account: str
    threads: Sequence[Sequence[Finding]] = ()
    waiting: int = 0
    proposals: Sequence[Proposal] = ()
    twins: Sequence[Twins] = ()
    notices: Sequence[Notice] = ()
    answered: int = 0
    accepted: int = 0
    filed: Sequence[Moved] = ()  # by mailaudit itself, and still there
    backlog: Mapping[str, int] = field(default_factory=dict)  # by folder, how many are sure
    needs_folders: bool = False
    stopped: str = ""  # why it files no more by itself

    def __bool__(self) -> bool:
        return bool(
            self.threads
            or self.proposals
            or self.twins
            or self.notices
            or self.filed
            or self.backlog
            or self.needs_folders
            or self.stopped
        )

    @property
    def headline(self) -> str:
        if self.notices or self.stopped:
            return "something needs your attention"
        if lost := sum(one.size for lead, *_ in self.threads if (one := lead.mishap) and one.is_accident):
            return f"{counted(lost, 'message')} may have gone to the wrong folder"
        if self.threads:
            return f"{counted(len(self.threads), 'finding')} to look at"
        if self.filed:
            return f"{counted(len(self.filed), 'message')} filed for you"
        if self.backlog:
            return "mail to sort"
        return "advice on your folders" if self else "nothing new"

    @property
    def filed_by_folder(self) -> dict[str, list[Moved]]:
        by_folder: dict[str, list[Moved]] = {}
        for one in self.filed:
            by_folder.setdefault(one.target, []).append(one)
        return dict(sorted(by_folder.items()))

    @property
    def undo_commands(self) -> list[str]:
        return [self.command("undo", "--batch", str(batch)) for batch in dict.fromkeys(one.batch for one in self.filed)]

    def command(self, *words: str) -> str:
        """To be pasted into a shell."""
        return one_line(shlex.join(["mailaudit", words[0], "--account", self.account, *words[1:]]))

    def text(self) -> str:
        return render("digest.txt", digest=self)

    def html(self) -> str:
        return render("digest.html", digest=self)

    def as_mail(self, sender: str, recipient: str, now: datetime) -> EmailMessage:
        """No header holds text from mail."""
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        message["From"] = f"mailaudit <{sender or f'mailaudit@{DIGEST_DOMAIN}'}>"
        if recipient:
            message["To"] = recipient
        message["Subject"] = one_line(f"mailaudit: {self.headline} ({self.account})")
        message["Date"] = email.utils.format_datetime(now)
        message["Message-ID"] = email.utils.make_msgid(domain=DIGEST_DOMAIN)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(self.text())
        message.add_alternative(self.html(), subtype="html")
        return message
