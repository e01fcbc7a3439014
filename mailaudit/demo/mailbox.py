"""Two years of a freelance designer's mail, from the templates in script.toml."""

import email.utils
import random
import re
import tomllib
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from importlib import resources
from typing import Any

from mailaudit.findings.finding import Verdict

OWNER = "Robin Hale <robin@hale-design.example>"
START = datetime(2024, 1, 8, tzinfo=UTC)
DAYS = 700

_CHOICE = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Letter:
    folder: str
    sent: datetime
    message_id: str
    raw: bytes
    alone: bool  # neither a reply nor replied to
    fault: Verdict = Verdict.OK
    home: str = ""  # where a misfiled letter belongs


def generate(seed: int = 0) -> list[Letter]:
    """Oldest first."""
    script = tomllib.loads(resources.files("mailaudit.demo").joinpath("script.toml").read_text("utf-8"))
    writer = _Writer(random.Random(seed), script["common"])
    letters = [
        letter
        for name, topic in script["topics"].items()
        for _ in range(topic["threads"])
        for letter in writer.thread(name, topic)
    ]
    for home, wrong in script["slips"].items():
        at = writer.rng.choice(
            [at for at, letter in enumerate(letters) if letter.folder == home and letter.alone and not letter.home]
        )
        letters[at] = replace(letters[at], folder=wrong, fault=Verdict.MISFILED, home=home)
    for stray in script["strays"]:
        letter = writer.letter(stray["folder"], writer.some_day(), stray["from"], stray["subject"], stray["text"])
        letters.append(replace(letter, fault=Verdict.STRAY))
    for folder in ("INBOX", "Sent"):
        for topic in script["topics"].values():
            late = START + timedelta(days=DAYS, hours=writer.rng.uniform(0, 120))
            sender = OWNER if folder == "Sent" else writer.rng.choice(topic["people"])
            letters.append(writer.letter(folder, late, sender, writer.subject(topic), writer.text(topic, sender)))
    return sorted(letters, key=lambda letter: letter.sent)


class _Writer:
    def __init__(self, rng: random.Random, common: dict[str, Any]) -> None:
        self.rng, self._common = rng, common

    def some_day(self) -> datetime:
        return START + timedelta(days=self.rng.randrange(DAYS), hours=self.rng.uniform(7, 19))

    def subject(self, topic: dict[str, Any]) -> str:
        return self._fill(self.rng.choice(topic["subjects"]))

    def text(self, topic: dict[str, Any], sender: str) -> str:
        lines = self.rng.sample(topic["lines"], self.rng.randint(2, 3)) + self.rng.sample(self._common["lines"], 1)
        opening, closing = (self.rng.choice(self._common[part]) for part in ("openings", "closings"))
        return self._fill(f"{opening}\n\n{' '.join(lines)}\n\n{closing}\n{email.utils.parseaddr(sender)[0]}")

    def thread(self, folder: str, topic: dict[str, Any]) -> list[Letter]:
        sent, subject, sender = self.some_day(), self.subject(topic), self.rng.choice(topic["people"])
        letters = [self.letter(folder, sent, sender, subject, self.text(topic, sender))]
        while self.rng.random() < topic.get("replies", 0):
            sent, sender = sent + timedelta(hours=self.rng.uniform(1, 40)), self.rng.choice(topic["people"])
            references = " ".join(f"<{letter.message_id}>" for letter in letters)
            letters.append(self.letter(folder, sent, sender, f"Re: {subject}", self.text(topic, sender), references))
        return [replace(letter, alone=len(letters) == 1) for letter in letters]

    def letter(self, folder: str, sent: datetime, sender: str, subject: str, text: str, references: str = "") -> Letter:
        message_id = f"{self.rng.getrandbits(64):016x}@{email.utils.parseaddr(sender)[1].partition('@')[2]}"
        headers = {
            "From": sender,
            "To": OWNER,
            "Subject": subject,
            "Date": email.utils.format_datetime(sent),
            "Message-ID": f"<{message_id}>",
            "References": references,
            "Content-Type": "text/plain; charset=utf-8",
        }
        head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
        return Letter(folder, sent, message_id, f"{head}\n{text}\n".encode(), alone=True)

    def _fill(self, template: str) -> str:
        """{a|b} is one of the two, {month} a month, and {10-99} a number."""

        def choose(choice: re.Match[str]) -> str:
            if bounds := re.fullmatch(r"(\d+)-(\d+)", choice[1]):
                return str(self.rng.randint(int(bounds[1]), int(bounds[2])))
            return self.rng.choice(self._common.get(choice[1]) or choice[1].split("|"))

        return _CHOICE.sub(choose, template)
