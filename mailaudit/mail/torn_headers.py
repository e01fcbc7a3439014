"""A line that is no header ends the headers for most parsers. Mail clients read on to the empty line."""

import re

_LOOKED_AT = 64 << 10
_HEAD = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:[^\r\n]++\r?(?:\n|\Z))*+")
_STRAY_LINE = re.compile(rb"\n(?!From |[!-9;-~]*:|[ \t]|\Z)")
_SPACED_NAME = re.compile(rb"^([\w-]{1,40})[ \t]{1,9}:", re.MULTILINE)
_KNOWN = re.compile(rb"^(from|to|subject|date|message-id|content-type|mime-version) *:", re.MULTILINE | re.IGNORECASE)


def mended(raw: bytes) -> bytes | None:
    """With such lines as parts of the header before them. None if there are none, or if they begin the text."""
    found = _HEAD.match(raw, 0, _LOOKED_AT)
    end = found.end() if found else 0
    head = b"\n" + raw[:end].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not (stray := _STRAY_LINE.search(head)):
        return None
    before, after = head[: stray.start()], head[stray.start() :]
    had, has = ({name.lower() for name in _KNOWN.findall(part)} for part in (before, after))
    # A text that follows the headers at once may quote some, but seldom more new ones than old.
    goes_on = len(has - had) > max(len(has & had), not before)
    if not goes_on and not before.rstrip().endswith((b";", b",")):
        return None
    return b"X-Start:" + _STRAY_LINE.sub(b"\n ", _SPACED_NAME.sub(rb"\1:", head)) + raw[end:]
