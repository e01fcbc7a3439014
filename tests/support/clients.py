"""Replies to a digest in the shapes that mail clients give them. Imitations: no client wrote these."""

import email.utils
import html
from urllib.parse import parse_qs, urlsplit

from selectolax.lexbor import LexborHTMLParser

from support.mail import letter

ME = "me@example.org"
ROBOT = "mailaudit@digest.mailaudit.invalid"


def _message(subject, text="", page=None, **headers):
    """Without text, it is HTML only."""
    message = letter(subject, text, ME, **{"Date": email.utils.formatdate()} | headers)
    if page:
        (message.add_alternative if text else message.set_content)(page, subtype="html", cte="quoted-printable")
    return message


def _reply(digest, mark, text="", page=None, **headers):
    threading = {"In_Reply_To": digest["Message-ID"], "References": digest["Message-ID"]}
    return _message(f"{mark} {digest['Subject']}", text, page, **threading | headers)


def _parts(digest):
    text = digest.get_body("plain").get_content()
    quoted = "".join(f"> {line}\n" for line in text.splitlines())
    return text, quoted, LexborHTMLParser(digest.get_body("html").get_content()).body.inner_html


def _divs(typed):
    return "".join(f"<div>{html.escape(line).replace(' ', '&nbsp;', 1) or '<br>'}</div>" for line in typed.split("\n"))


def gmail(digest, typed, mark="Re:", **headers):
    _, quoted, page = _parts(digest)
    wrote = f"On Sat, 26 Dec 2026, 06:00 mailaudit, <\n{ROBOT}> wrote:"
    quote = (
        f'<div class="gmail_quote"><div class="gmail_attr">{html.escape(wrote)}</div><blockquote>{page}</blockquote>'
    )
    return _reply(digest, mark, f"{typed}\n\n{wrote}\n\n{quoted}", f"{_divs(typed)}<br>{quote}</div>", **headers)


def ios(digest, typed):
    wrote = f"Am 26.12.2026 um 06:00 schrieb mailaudit &lt;{ROBOT}&gt;:"
    return _reply(
        digest,
        "Re:",
        page=f'<html><body dir="auto">\ufeff{_divs(typed)}<br id="lineBreakAtBeginningOfSignature">'
        f'<div dir="ltr">Von meinem iPhone gesendet</div><div dir="ltr"><br><blockquote type="cite">{wrote}'
        f'</blockquote></div><blockquote type="cite">{_parts(digest)[2]}</blockquote></body></html>',
    )


def outlook(digest, typed):
    header = f"<b>De :</b> mailaudit &lt;{ROBOT}&gt;<br><b>Envoyé :</b> samedi 26 décembre 2026 06:00"
    return _reply(
        digest,
        "RE:",
        page=f"<html><head><style>p {{margin:0}}</style></head><body>{_divs(typed)}<br><div>Ann Example</div>"
        f'<div>Head of Sales</div><div style="border-top:solid #E1E1E1 1.0pt"><p>{header}</p></div>{_parts(digest)[2]}',
    )


def outlook_plain(digest, typed):
    header = f"Von: mailaudit <{ROBOT}>\nGesendet: Samstag, 26. Dezember 2026 06:00\nAn: {ME}"
    return _reply(digest, "AW:", f"{typed}\n\nGet Outlook for iOS\n{'_' * 32}\n{header}\n\n{_parts(digest)[0]}")


def k9(digest, typed):
    wrote = f"El 26 de diciembre de 2026 6:00:00 CET, mailaudit <{ROBOT}> escribió:"
    return _reply(digest, "Re:", f"{typed}\n\n{wrote}\n{_parts(digest)[1]}\n-- \nkeep 9\nEnviado con K-9 Mail.")


def unmarked(digest, typed):
    """Nothing at all sets the quotation off."""
    return _reply(digest, "回复：", page=_divs(typed) + _parts(digest)[2])


CLIENTS = (gmail, ios, outlook, outlook_plain, k9, unmarked)


def tapped(digest, label, at=0, typed=""):
    """What the link with that label prepares."""
    links = [
        element
        for element in LexborHTMLParser(digest.get_body("html").get_content()).css("a")
        if label in element.text()
    ]
    url = urlsplit(links[at].attributes["href"])
    [subject], [body] = (parse_qs(url.query)[name] for name in ("subject", "body"))
    assert url.scheme == "mailto"
    return _message(subject, f"{body}{typed}\n\nSent from my iPhone", To=url.path)
