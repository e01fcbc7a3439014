"""The visible text of an HTML part, from its tokens. A browser's tree can cost the square of the page's size."""

import re
from collections import defaultdict
from collections.abc import Iterator

try:
    from turbohtml import Token, TokenType, tokenize
except ImportError:
    from mailaudit.mail.portable_html import Token, TokenType, tokenize  # type: ignore[assignment]


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_ON_OWN_LINES = _HEADINGS | _names("address article blockquote dd div dt hr li p pre section table tr")
_CELLS = _names("td th")
_ROW_GROUPS = _names("tbody tfoot thead")
_TABLE_PARTS = _CELLS | _ROW_GROUPS | _names("caption tr")
_BLOCKS = (
    _ON_OWN_LINES
    | _TABLE_PARTS
    | _names("dir dl menu ol ul")
    | _names("aside center details dialog fieldset figcaption figure footer form header main nav summary template")
)
# A tag inside one of these closes nothing outside it.
_FENCES = _CELLS | _names("caption table template")
_NEVER_SHOWN = _names("iframe noembed noframes script style title")
# Without content, or without effect: whatever is not shown in a head is not shown in a body either.
_IGNORED = _names("area base basefont body col colgroup embed frame head html img input link meta param source wbr")

_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|\A(?=.*overflow\s*:\s*hidden)(?=.*max-height\s*:\s*0(?![.\d]))", re.IGNORECASE | re.DOTALL
)
# Mail clients run no scripts, and the tokenizer reads this element as a browser that does.
_NOSCRIPT = re.compile("<(/?)noscript", re.IGNORECASE)
_BODY_START = re.compile(r"</head|<body", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n{3,}")
_LINE_BREAK = "\u2028"
_BLOCK_EDGE = " \u2028 "
_HIDDEN_FROM_HERE = ""  # no token's text is empty


def visible_text(html: str) -> str:
    page = _Page()
    unclosed = page.read(_NOSCRIPT.sub(r"<\1no-script", html))
    if body := _BODY_START.search(unclosed):
        page.read(unclosed[body.start() :])
    lines = page.text().split(_LINE_BREAK)
    return _BLANK_LINES.sub("\n\n", "\n".join([" ".join(line.split()) for line in lines])).strip()


def _is_hidden(tag: Token) -> bool:
    style = tag.attr("style")
    return tag.attr("hidden") is not None or (style is not None and _HIDING_STYLE.search(style) is not None)


class _Page:
    """Follows which elements are open, to know where lines break and hiding ends. No step searches the stack."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        # The name, and for a hidden element the number of pieces before it.
        self._open: list[tuple[str, int | None]] = []
        # Places in _open, innermost last, after a -1 for none.
        self._places: defaultdict[str, list[int]] = defaultdict(lambda: [-1])
        self._blocks, self._fences = [-1], [-1]
        self._has_doctype = False

    def read(self, html: str) -> str:
        """Returns the rest of the page if an unclosed title, style or script has taken it as its content."""
        text, start, end, add = TokenType.TEXT, TokenType.START_TAG, TokenType.END_TAG, self._pieces.append
        unshown, in_unshown = "", False
        for token in tokenize(html):
            kind = token.type
            if kind is text:
                if in_unshown:
                    unshown += token.data or ""
                else:
                    add(token.data or " ")
            elif kind is start:
                name = token.tag or ""
                if name in _NEVER_SHOWN:
                    in_unshown = not self._is_empty_drawing(token)
                elif name not in _IGNORED:
                    self._start(name, token)
            elif kind is end:
                if in_unshown:
                    unshown, in_unshown = "", False
                else:
                    self._end(token.tag or "")
            elif kind is TokenType.DOCTYPE:
                self._has_doctype = True
        return unshown

    def text(self) -> str:
        return "".join(self._shown() if _HIDDEN_FROM_HERE in self._pieces else self._pieces)

    def _shown(self) -> Iterator[str]:
        """A hidden element that nothing ever closed hides its first block of text, and not the rest of the mail."""
        hiding = has_text = False
        for piece in self._pieces:
            if piece == _HIDDEN_FROM_HERE:
                hiding, has_text = True, False
            elif not hiding or (has_text and piece == _BLOCK_EDGE):
                hiding = False
                yield piece
            elif not piece.isspace():
                has_text = True

    def _is_empty_drawing(self, tag: Token) -> bool:
        """Only in SVG does a closing slash close."""
        return tag.self_closing and self._places["svg"][-1] >= 0

    def _start(self, name: str, tag: Token) -> None:
        if name in _BLOCKS:
            if name not in _TABLE_PARTS:
                self._close_before_block(name)
            elif self._places["table"][-1] >= 0:
                self._close_before_table_part(name)
            else:
                return
        elif name in ("a", "option"):
            self._end(name)
        hidden = name == "template" or _is_hidden(tag)
        if name in ("br", "hr"):
            if not hidden:
                self._pieces.append(_LINE_BREAK if name == "br" else 2 * _BLOCK_EDGE)
        elif not self._is_empty_drawing(tag):
            self._push(name, hidden)

    def _close_before_block(self, name: str) -> None:
        places = self._places
        if name == "table" and places["table"][-1] == self._fences[-1] >= 0:
            self._close_from(self._fences[-1])
        elif name in ("li", "dd", "dt"):
            item = places["li"][-1] if name == "li" else max(places["dd"][-1], places["dt"][-1])
            if item > max(self._fences[-1], places["ul"][-1], places["ol"][-1], places["dl"][-1]):
                self._close_from(item)
        if places["p"][-1] > self._fences[-1] and name != "template" and (name != "table" or self._has_doctype):
            self._close_from(places["p"][-1])

    def _close_before_table_part(self, name: str) -> None:
        places = self._places
        parent = places["table"][-1]
        if name == "tr" or name in _CELLS:
            parent = max(parent, places["tbody"][-1], places["thead"][-1], places["tfoot"][-1])
        row = places["tr"][-1] if name in _CELLS else -1
        self._close_from(max(parent, row) + 1)
        if name in _CELLS and row < parent:
            self._push("tr", hidden=False)

    def _end(self, name: str) -> None:
        places = self._places
        place = max(places[heading][-1] for heading in _HEADINGS) if name in _HEADINGS else places[name][-1]
        if name in _TABLE_PARTS or name == "table":
            fence = places["table"][-1]
        else:
            fence = 0 if name == "template" else self._fences[-1]
        if place < 0 or place < fence:
            if name in ("p", "br"):
                self._pieces.append(_LINE_BREAK if name == "br" else 2 * _BLOCK_EDGE)
        elif name in _BLOCKS or place > self._blocks[-1] or self._open[place][1] is not None:
            self._close_from(place)
        else:
            # As in <b><div></b>: the block goes on.
            places[name].pop()
            self._open[place] = ("", None)

    def _push(self, name: str, hidden: bool) -> None:
        place = len(self._open)
        self._open.append((name, len(self._pieces) if hidden else None))
        self._places[name].append(place)
        if hidden:
            self._pieces.append(_HIDDEN_FROM_HERE)
        if name in _BLOCKS:
            self._blocks.append(place)
            if name in _FENCES:
                self._fences.append(place)
            if name in _ON_OWN_LINES:
                self._pieces.append(_BLOCK_EDGE)

    def _close_from(self, place: int) -> None:
        while len(self._open) > place:
            name, hidden_from = self._open.pop()
            if name:
                self._places[name].pop()
            if name in _BLOCKS:
                self._blocks.pop()
                if name in _FENCES:
                    self._fences.pop()
            if hidden_from is not None:
                del self._pieces[hidden_from:]
            elif name in _ON_OWN_LINES:
                self._pieces.append(_BLOCK_EDGE)
            elif name in _CELLS:
                self._pieces.append(" ")
