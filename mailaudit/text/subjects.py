"""Subjects without the marks of replies and forwards."""

import re

_MARKS = re.compile(
    r"(?:\s*(?:\[[^\[\]]{1,40}\]\s*)?(?:re|aw|fwd?|wg|tr|rv|sv|vs|antw|enc|res|odp|回复|答复|转发)(?:\[\d+\])?\s*[:：])+"
)
_TAG = re.compile(r"^\s*\[[^\[\]]{1,40}\]")


def is_reply(subject: str) -> bool:
    return bool(_MARKS.match(subject.lower()))


def bare_subject(subject: str) -> str:
    """The same for a message and its replies, wherever a list puts its tag."""
    subject = subject.lower()
    marks = _MARKS.match(subject)
    return " ".join(_TAG.sub("", subject[marks.end() if marks else 0 :]).split())
