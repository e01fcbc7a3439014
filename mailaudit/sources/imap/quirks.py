"""How the big providers differ, told by what the server says about itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from imapclient import IMAPClient

from mailaudit.folders.names import is_groupware

# Gmail locks an account out for a day at 2,500 MB, and other clients need their share.
GMAIL_BYTES_A_DAY = 2_000_000_000
SMALLEST_WINDOW = 1000
# Proton Bridge makes folders only under this one.
PROTON_ROOT = "Folders"


@dataclass(frozen=True)
class Quirks:
    gmail: bool
    microsoft: bool
    yahoo: bool  # or AOL, or any server that limits commands as they do
    message_limit: int | None  # for one command (RFC 9738)

    @classmethod
    def of(cls, client: IMAPClient) -> "Quirks":
        capabilities = b" ".join(client.capabilities())
        limit = re.search(rb"MESSAGELIMIT=([1-9]\d{0,9})", capabilities)
        return cls(
            gmail=b"X-GM-EXT-1" in capabilities,
            microsoft=b"Microsoft Exchange" in (client.welcome or b""),
            yahoo=bool(limit) or b"XYMHIGHESTMODSEQ" in capabilities,
            message_limit=int(limit[1]) if limit else None,
        )

    def may_show_only_the_newest(self, exists: int) -> bool:
        """Yahoo shows a window on each folder, and does not say how large. Gmail can be set to."""
        if self.yahoo:
            return exists >= min(self.message_limit or SMALLEST_WINDOW, SMALLEST_WINDOW)
        return self.gmail and exists in (1000, 2000, 5000, 10_000)

    def trash_days(self, host: str) -> Mapping[str, int]:
        """Elsewhere it depends on a setting, or the provider's own pages disagree."""
        if self.gmail:
            return {"trash": 30, "junk": 30}
        return {"trash": 30} if host.lower().endswith(".mail.me.com") else {}

    def use_of(self, path: str, containers: set[str]) -> str:
        """For folders that hold no filed mail, and have no flag to say so. containers: the \\Noselect folders."""
        top = path.split("/")[0]
        if self.microsoft and is_groupware(top):
            return "groupware"
        # Proton Bridge: mail that is moved to a label stays in its folder too.
        return "labels" if top == "Labels" and is_proton(containers) else ""


def is_proton(containers: set[str]) -> bool:
    return {PROTON_ROOT, "Labels"} <= containers
