"""The digest, as a mail."""

import email.utils
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP

from mailaudit.domain import DIGEST_DOMAIN, Finding, Proposal, Twins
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

    def __bool__(self) -> bool:
        return bool(self.threads or self.proposals or self.twins or self.notices)

    @property
    def headline(self) -> str:
        if self.notices:
            return "something needs your attention"
        if lost := sum(one.size for lead, *_ in self.threads if (one := lead.mishap) and one.is_accident):
            return f"{counted(lost, 'message')} may have gone to the wrong folder"
        if self.threads:
            return f"{counted(len(self.threads), 'finding')} to look at"
        return "advice on your folders" if self else "nothing new"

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
