"""The digest, as a mail."""

import email.utils
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from urllib.parse import quote, urlencode

from mailaudit.findings.finding import Finding, Proposal, Twins
from mailaudit.mail.message import DIGEST_DOMAIN
from mailaudit.plans.moved import Moved
from mailaudit.views.pages import render
from mailaudit.views.plain import counted, one_line


@dataclass(frozen=True)
class Notice:
    since: float
    message: str


@dataclass(frozen=True)
class Receipt:
    """What became of one thing that a reply asked for."""

    text: str
    is_done: bool
    undo: str = ""  # the id by which it can be taken back
    homeless: str = ""  # the ids of what was not moved for want of a folder


@dataclass(frozen=True)
class ReturnPath:
    """How a digest can be answered."""

    secret: str
    address: str  # the owner's own; empty if it is not known
    can_move: bool = True
    caveat: str = ""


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
    receipts: Sequence[Receipt] = ()
    back: ReturnPath | None = None  # a preview has none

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
            or self.receipts
        )

    @property
    def headline(self) -> str:
        if self.notices or self.stopped:
            return "something needs your attention"
        if lost := sum(lead.mishap.size for lead, *_ in self.threads if lead.mishap and lead.mishap.accident):
            return f"{counted(lost, 'message')} may have gone to the wrong folder"
        if not all(receipt.is_done for receipt in self.receipts):
            return "not all that you asked for was done"
        if self.threads:
            return f"{counted(len(self.threads), 'finding')} to look at"
        if self.filed:
            return f"{counted(len(self.filed), 'message')} filed for you"
        if self.backlog:
            return "mail to sort"
        if self.receipts:
            return "your reply was carried out"
        return "advice on your folders" if self else "nothing new"

    @property
    def filed_by_folder(self) -> dict[str, list[Moved]]:
        by_folder: dict[str, list[Moved]] = {}
        for moved in self.filed:
            by_folder.setdefault(moved.target, []).append(moved)
        return dict(sorted(by_folder.items()))

    @property
    def undo_commands(self) -> list[str]:
        return [
            self.command("undo", "--batch", str(batch)) for batch in dict.fromkeys(moved.batch for moved in self.filed)
        ]

    def command(self, *words: str) -> str:
        """To be pasted into a shell."""
        return one_line(shlex.join(["mailaudit", words[0], "--account", self.account, *words[1:]]))

    @property
    def reports_changes(self) -> bool:
        return bool(self.filed or self.receipts)

    def mailto(self, order: str) -> str:
        """A link that prepares this reply; empty if there can be none."""
        if not self.back or (order.startswith("move") and not self.back.can_move):
            return ""
        # The line end keeps a signature off the order's line, except where a folder's name is to be typed there.
        fields = {"subject": f"Answer {self.back.secret}", "body": order if order.endswith(" ") else f"{order}\r\n"}
        return f"mailto:{quote(self.back.address, safe='@')}?{urlencode(fields, quote_via=quote)}"

    def text(self) -> str:
        return self._rendered("digest.txt")

    def html(self) -> str:
        return self._rendered("digest.html")

    def _rendered(self, template: str) -> str:
        return render(f"digest/templates/{template}", digest=self)

    def as_mail(self, sender: str, recipient: str, now: datetime) -> EmailMessage:
        """No header holds text from mail."""
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        message["From"] = f"mailaudit <{sender or f'mailaudit@{DIGEST_DOMAIN}'}>"
        own = self.back.address if self.back else ""
        if recipient or own:
            message["To"] = recipient or own
        if own:
            message["Reply-To"] = own
        message["Subject"] = one_line(f"mailaudit: {self.headline} ({self.account})")
        message["Date"] = email.utils.format_datetime(now)
        message["Message-ID"] = (
            f"<{self.back.secret}@{DIGEST_DOMAIN}>" if self.back else email.utils.make_msgid(domain=DIGEST_DOMAIN)
        )
        message["Auto-Submitted"] = "auto-generated"
        message["X-Auto-Response-Suppress"] = "All"
        message.set_content(self.text())
        message.add_alternative(self.html(), subtype="html")
        return message
