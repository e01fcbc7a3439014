"""The visible text of an HTML part, from lxml's events. A browser's tree can cost the square of the page's size."""

import re
from collections.abc import Mapping

from lxml import etree

# The parser searches the open elements for each end tag. Browsers, too, stop nesting here.
MAX_OPEN_ELEMENTS = 512

_LINE_BREAK = "\u2028"
_BLOCKS = "address article blockquote dd div dt h1 h2 h3 h4 h5 h6 hr li p pre section table tr"
_AT_START = dict.fromkeys(_BLOCKS.split(), f" {_LINE_BREAK} ") | {"br": _LINE_BREAK}
_AT_END = _AT_START | {"br": "", "td": " ", "th": " "}
_NEVER_SHOWN = frozenset(["iframe", "noembed", "noframes", "script", "style", "template", "title"])
# Mail clients drop the first three, and the parser takes the others to hold all that follows them.
_NEVER_HIDDEN = frozenset(["body", "head", "html", "embed", "source", "track", "wbr"])
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|\A(?=.*overflow\s*:\s*hidden)(?=.*max-height\s*:\s*0(?![.\d]))", re.DOTALL
)
# The parser drops these where they close nothing, and a browser breaks the line.
_BREAKING_END_TAG = re.compile("</(?:p|br)>", re.IGNORECASE)
_BODY_START = re.compile(r"</head|<body", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n{3,}")
_FED_AT_ONCE = 4096


def visible_text(html: str) -> str:
    page = _VisibleText()
    if body := _BODY_START.search(unclosed := page.read(_BREAKING_END_TAG.sub(lambda tag: f"{tag[0]} ", html))):
        page.read(unclosed[body.start() :])
    lines = "".join(page.shown).split(_LINE_BREAK)
    return _BLANK_LINES.sub("\n\n", "\n".join([" ".join(line.split()) for line in lines])).strip()


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    style = attributes.get("style", "").lower()
    # Most styles have neither word, and this test is far quicker than the search.
    return "hidden" in attributes or (("none" in style or "hidden" in style) and bool(_HIDING_STYLE.search(style)))


class _VisibleText:
    """A target for lxml's parser, which gives every element an end."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self._hidden: list[str] = []
        self._depth = self._hidden_at = 0

    def read(self, html: str) -> str:
        """Returns the rest of the page if an unclosed title, style or script has taken it as its content."""
        page, at, is_unclosed = html.encode("utf-8", "replace"), 0, 0
        while at < len(page):
            parser = etree.HTMLParser(target=self, encoding="utf-8")
            self._depth = self._hidden_at = 0
            while at < len(page) and self._depth <= MAX_OPEN_ELEMENTS:
                stop = tag if (tag := page.find(b"<", at + _FED_AT_ONCE)) >= 0 else len(page)
                parser.feed(page[at:stop])
                at = stop
            is_unclosed = self._hidden_at
            parser.close()
        return "".join(self._hidden) if is_unclosed else ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._hidden_at:
            return
        if tag in _NEVER_SHOWN or (attributes and _is_hidden(attributes) and tag not in _NEVER_HIDDEN):
            self._hidden_at, self._hidden = self._depth, []
        elif tag in _AT_START:
            self.shown.append(_AT_START[tag])

    def end(self, tag: str) -> None:
        if self._hidden_at == self._depth:
            self._hidden_at = 0
        elif not self._hidden_at and tag in _AT_END:
            self.shown.append(_AT_END[tag])
        self._depth -= 1

    def data(self, text: str) -> None:
        (self._hidden if self._hidden_at else self.shown).append(text)

    def close(self) -> None:
        pass
