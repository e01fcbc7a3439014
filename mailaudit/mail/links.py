"""Links as a person reads them: a host and a few words."""

import re
from urllib.parse import unquote

MOST_PATH_WORDS = 8
_MOST_SEGMENTS = 12
_LONGEST_SEGMENT = 100
_MOST_REDIRECTS = 4
# Mailers that break long lines do so after this column.
_FULL_LINE = 60

# Scripts without spaces go on right after a link, so they end it.
_CHARACTER = r'[^\s<>"()\[\]\u0e00-\U0010ffff]'
_RUN = rf"(?:{_CHARACTER}++|\({_CHARACTER}*+\)|\[{_CHARACTER}*+\])++"
# A search is quickest if it begins with a set of letters.
_LINK = re.compile(rf"[hHwW](?i:(?<=h)ttps?://|(?<=w)(?<![\w.@/-]w)ww\.(?=\w)){_RUN}")
_NEXT_LINE = re.compile(rf" ?\r?\n[> \t]{{0,20}}+(?!(?i:https?://|www\.))({_RUN})")
_ENCODED = re.compile(r"\w[=&%]|[=&%]\w|[A-Za-z]\d++[A-Za-z]|\d[A-Za-z]++\d")
_MAILTO_QUERY = re.compile(rf"(mailto:[^\s?:<>]{{1,320}}+)\?{_RUN}")
_PUNCTUATION = ".,;:!?'*"

# Safe Links, URL Defense and most click counters carry the real link within their own.
_TARGET = re.compile(r"[=/_?](https?(?::|%3A|%253A|-3A)(?://|%2F|%252F|__)[^&]*)", re.IGNORECASE)
_HOST_AND_PATH = re.compile(r"(?:https?://)?(?:[^/?#@]*+@)?(?:www\.)?([\w.-]*)[^/?#]*([^?#&;=]*)", re.IGNORECASE)
_PAGE_ENDING = re.compile(r"\.(?:s?html?|php|aspx?|jsp|cgi)$")
_BETWEEN_WORDS = re.compile(r"[\W_]+")
_WORD = re.compile(r"[a-z]{1,20}|(?:[a-z]{3,12})?(?:[A-Z][a-z]{2,14}){1,4}|[A-Z]{2,8}|[a-z]{1,12}\d{1,2}[a-z]?")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}", re.IGNORECASE)


def without_tracking(text: str) -> str:
    """Each link becomes its host and the words of its path. All else stays as it is."""
    if "mailto:" in text:
        text = _MAILTO_QUERY.sub(r"\1", text)
    if "://" not in text and "www." not in text and "WWW." not in text:
        return text
    pieces, at = [], 0
    while found := _LINK.search(text, at):
        pieces.append(text[at : found.start()])
        link, at = _with_its_later_lines(text, found)
        bare = link.rstrip(_PUNCTUATION)
        pieces += _readable(_target(bare)), link[len(bare) :]
    return "".join([*pieces, text[at:]])


def _with_its_later_lines(text: str, link: re.Match[str]) -> tuple[str, int]:
    """The whole link, and where it ends."""
    lines, end = [link[0]], link.end()
    if text.endswith("<", 0, link.start()):
        while line := _NEXT_LINE.match(text, end):
            lines.append(line[1])
            end = line.end()
        if text.startswith(">", end):
            return "".join(lines), end
        lines, end = [link[0]], link.end()
    # Without brackets, only its looks tell the rest of a link from the next word.
    while (line := _NEXT_LINE.match(text, end)) and _ends_a_full_line(text, end):
        if "@" in line[1] or not _ENCODED.search(line[1]):
            break
        lines.append(line[1])
        end = line.end()
    return "".join(lines), end


def _ends_a_full_line(text: str, end: int) -> bool:
    return end >= _FULL_LINE and text.find("\n", end - _FULL_LINE, end) < 0


def _target(link: str) -> str:
    for _ in range(_MOST_REDIRECTS):
        if not (inner := _TARGET.search(link)):
            break
        link = inner[1].partition("__;")[0]
        if "-3A__" in link[:10]:  # URL Defense's own spelling of % and /
            link = link.replace("-", "%").replace("_", "/")
        for _ in range(2):
            link = link if "://" in link[:8] else unquote(link)
    return link


def _readable(link: str) -> str:
    parts = _HOST_AND_PATH.match(link)
    host, path = parts.groups() if parts else ("", "")
    kept, room = [host.lower()], MOST_PATH_WORDS
    for segment in _PAGE_ENDING.sub("", path).split("/", _MOST_SEGMENTS)[:_MOST_SEGMENTS]:
        if room > 0 and (words := _words(segment)[:room]):
            kept.append("-".join(words))
            room -= len(words)
    return "/".join(kept)


def _words(segment: str) -> list[str]:
    """None of a token, though some of its pieces may look like words."""
    if not segment or len(segment) > _LONGEST_SEGMENT:
        return []
    words = [word for word in _BETWEEN_WORDS.split(unquote(segment)) if word and not word.isdigit()]
    return words if all(map(_is_word, words)) else []


def _is_word(word: str) -> bool:
    return bool(_WORD.fullmatch(word) and not _UNSPEAKABLE.search(word)) if word.isascii() else word.isalpha()
