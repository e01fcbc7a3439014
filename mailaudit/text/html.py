"""The visible text of an HTML part."""

import re

from selectolax.lexbor import LexborHTMLParser

# The HTML algorithm is quadratic in the depth of unclosed tags.
MAX_TAGS = 20_000

_INVISIBLE = 'head, script, style, title, template, [hidden], [style*="display:none" i], [style*="display: none" i]'
_BLOCKS = "address, article, blockquote, br, dd, div, dt, h1, h2, h3, h4, h5, h6, hr, li, p, pre, section, table, tr"
_LINE_BREAK = "\u2028"
_BLANK_LINES = re.compile(r"\n{3,}")


def visible_text(html: str) -> str:
    if html.count("<") > MAX_TAGS:
        html = "<".join(html.split("<", MAX_TAGS)[:-1])
    page = LexborHTMLParser(html)
    for node in reversed(page.css(_INVISIBLE)):
        if node.tag not in ("html", "body"):
            node.decompose()
    for node in page.css(_BLOCKS):
        node.insert_before(_LINE_BREAK)
        if node.tag != "br":
            node.insert_after(_LINE_BREAK)
    for node in page.css("td, th"):
        node.insert_after(" ")
    lines = (page.body.text() if page.body else "").split(_LINE_BREAK)
    return _BLANK_LINES.sub("\n\n", "\n".join(" ".join(line.split()) for line in lines)).strip()
