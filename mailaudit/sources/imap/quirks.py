"""How the big providers differ, told by what the server says about itself."""

import re
from dataclasses import dataclass

from imapclient import IMAPClient

from mailaudit.text.folder_names import is_groupware

# Gmail locks an account out for a day at 2,500 MB, and other clients need their share.
GMAIL_BYTES_A_DAY = 2_000_000_000


@dataclass(frozen=True)
class Quirks:
    gmail: bool
    microsoft: bool
    message_limit: int | None  # for one command (RFC 9738)

    @classmethod
    def of(cls, client: IMAPClient) -> "Quirks":
        capabilities = b" ".join(client.capabilities())
        limit = re.search(rb"MESSAGELIMIT=([1-9]\d*)", capabilities)
        return cls(
            b"X-GM-EXT-1" in capabilities, b"Microsoft Exchange" in (client.welcome or b""), limit and int(limit[1])
        )

    def shows_only_the_newest(self, exists: int) -> bool:
        """Yahoo shows 10,000 messages of a folder, and Gmail can be set to show fewer than all."""
        return (bool(self.message_limit) and exists == 10_000) or (self.gmail and exists in (1000, 2000, 5000, 10_000))

    def use_of(self, path: str, containers: set[str]) -> str:
        """For folders that hold no filed mail, and have no flag to say so. containers: the \\Noselect folders."""
        top = path.split("/")[0]
        if self.microsoft and is_groupware(top):
            return "groupware"
        # Proton Bridge: mail that is moved to a label stays in its folder too.
        return "labels" if top == "Labels" and {"Folders", "Labels"} <= containers else ""
