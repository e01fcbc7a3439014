"""What `html.py` needs of turbohtml, from Python's slower parser, for the platforms that turbohtml has no wheel for."""

from dataclasses import dataclass, field
from enum import Enum
from html.parser import HTMLParser

TokenType = Enum("TokenType", "TEXT START_TAG END_TAG DOCTYPE")


@dataclass(slots=True)
class Token:
    type: TokenType
    tag: str | None = None
    data: str | None = None
    self_closing: bool = False
    attributes: dict[str, str] = field(default_factory=dict)

    def attr(self, name: str) -> str | None:
        return self.attributes.get(name)


class _Tokenizer(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("iframe", "noembed", "noframes", "script", "style", "title")  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[Token] = []

    def handle_data(self, data: str) -> None:
        self.tokens.append(Token(TokenType.TEXT, data=data))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in reversed(attrs)}
        self.tokens.append(Token(TokenType.START_TAG, tag, attributes=attributes))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self.tokens[-1].self_closing = True

    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(Token(TokenType.END_TAG, tag))

    def handle_decl(self, decl: str) -> None:
        self.tokens.append(Token(TokenType.DOCTYPE))

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Like Word's <![if]>. Older Pythons raise on those that they do not know."""
        return self.parse_bogus_comment(i)


def tokenize(html: str) -> list[Token]:
    parser = _Tokenizer()
    # The last tag ends any text. close() would take quadratic time over an unclosed one, in older Pythons.
    parser.feed(f"{html}<wbr>")
    if parser.cdata_elem:
        parser.handle_data(parser.rawdata)
    return parser.tokens
