"""Mail that says what it is: lists, receipts, bookings, newsletters and notifications."""

import re
from enum import StrEnum
from typing import NamedTuple

from mailaudit.mail.domains import registered_domain
from mailaudit.mail.message import Envelope, Message
from mailaudit.mail.subjects import is_reply
from mailaudit.proposer.words import any_of, words_in


class Kind(StrEnum):
    """Each is also the name of its folder."""

    LISTS = "Lists"
    RECEIPTS = "Receipts"
    TRAVEL = "Travel"
    NEWSLETTERS = "Newsletters"
    NOTIFICATIONS = "Notifications"
    PEOPLE = "People"


class Mark(NamedTuple):
    kind: Kind
    source: str = ""  # a list, or the sender's domain


_RECEIPT = any_of(
    r"""receipt\b, invoice, your (?:\S+ )?(?:order|purchase|payment|bill|refund)\b, payment (?:received|confirm),
    (?:order|purchase|shipping) (?:confirm|number|no\b|#), rechnung, quittung, bestellung, bestellbestätigung,
    zahlungsbestätigung, facture, votre (?:reçu|commande|paiement), factura, recibo, pedido, fattura, ricevuta,
    tuo ordine, factuur, bestelling, fatura, faktura, kvitto, квитанция, заказ"""
)
_BOOKING = any_of(
    r"""itinerary, boarding pass, e-?ticket, (?:booking|reservation|flight|travel|trip) (?:is )?confirm,
    your (?:\S+ )?(?:booking|reservation|flight|trip|stay)\b, buchungsbestätigung, ihre (?:buchung|reise), bordkarte,
    fahrkarte, votre (?:réservation|voyage|vol\b), carte d.embarquement, tarjeta de embarque, [ts]u (?:reserva|vuelo),
    prenotazione, boeking"""
)
_AMOUNT = re.compile(r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|chf)) ?\d|\d[.,]\d\d ?(?:[$€£₽]|usd|eur|gbp|chf|kr|zł)")
_WAY_OUT = any_of(
    r"""unsubscrib, opt[ -]out, (?:e-?mail|subscription) (?:preferences|settings), manage (?:your )?subscription,
    (?:stop|no longer (?:wish|want) to) receiv, in (?:your |a )?(?:web )?browser, this (?:e-?mail|message) was sent to,
    you(?: are|.re)? receiv\w+ this (?:e-?mail |message |newsletter )?because, to be removed from, abbestellen,
    abmelden, désabonn, désinscri, darse de baja, darte de baja, disiscri, uitschrijven, afmelden, descadastr,
    отписаться, 配信停止, 退订"""
)
_DEMAND = any_of(
    r"""past[ -]due, (?:is|are|now|payment|invoice|account|balance) overdue, overdue (?:invoice|payment|balance|amount),
    (?:amount|payment|balance) (?:is )?due, (?:unpaid|outstanding) (?:invoice|bill|balance|amount),
    payment (?:reminder|(?:has |was )?(?:failed|declined)), your (?:\S+ )?(?:invoice|bill|statement) is,
    (?:verification|security|sign-?in|login|one-time) (?:pass)?code, mahnung, zahlungserinnerung, mise en demeure,
    facture impayée, factura vencida, pago (?:pendiente|vencido), sollecito di pagamento, betalingsherinnering,
    aanmaning, fatura (?:vencida|em atraso), задолженност"""
)
# In a subject. In the text of a newsletter they may be anybody's.
_OWN_AFFAIR = any_of(
    r"""overdue, unpaid, arrears, (?:final|second|renewal|legal) (?:notice|demand), action (?:required|needed),
    password, passwort, mot de passe, contraseña, security alert, new (?:sign-?in|login), (?:verify|confirm) your,
    your (?:\S+ )?(?:account|appointment|statement|policy|claim|contract|tax|prescription|application)\b, relance,
    (?:monthly|quarterly|annual|account) statement, trade confirmation, impayé, überfällig"""
)
_OFFER = re.compile(r"\d ?% off|your (?:next|first) ")
_OPENING_CHARS = 600
_ROBOT = re.compile(r"no[-_.]?reply|do[-_.]?not[-_.]?reply|notif|^alerts?\b|^mailer-daemon|^automat")
_SHOP = re.compile(r"order|billing|invoice|receipt|payment|service|shop|store|confirm|booking|reserv|travel|ticket")
_TAG = re.compile(r"\[([^\[\]]{2,30})\]")
_WARNING = any_of(r"ext\b, extern, spam\b, suspect, caution, warning, urgent, secure\b, bulk\b, fwd?\b")
_PROVIDERS = words_in(
    """aol comcast earthlink gmail gmx googlemail hotmail icloud live mail me msn outlook proton web yahoo
    att bellsouth btinternet cox fastmail flash free juno laposte libero mac mindspring naver orange pm posteo
    protonmail qq rr sbcglobal swbell t-online tuta tutanota verizon wanadoo yandex ymail zoho 126 163"""
)
_FOOTER_CHARS = 2500


def mark_of(message: Message) -> Mark | None:
    """That of a list is provisional: only the rest of its mail tells whether it is one."""
    envelope = message.envelope
    if (name := list_of(envelope)) and not _ROBOT.search(envelope.sender):
        return Mark(Kind.LISTS, name)
    return unlisted_mark_of(message)


def unlisted_mark_of(message: Message) -> Mark | None:
    envelope = message.envelope
    subject, local = envelope.subject.lower(), envelope.sender.partition("@")[0]
    ends = f"{message.text[:_FOOTER_CHARS]} {message.text[-_FOOTER_CHARS:]}".lower()
    is_robot = bool(_ROBOT.search(local))
    if not (is_reply(subject) or envelope.references):
        is_shop, has_way_out = is_robot or _SHOP.search(local), _WAY_OUT.search(ends)
        # Colleagues write about invoices too, and advertisements about your next trip.
        if _BOOKING.search(subject) and (is_shop or not has_way_out):
            return Mark(Kind.TRAVEL)
        if _RECEIPT.search(subject) and (is_shop or (_AMOUNT.search(ends) and len(envelope.recipients) < 2)):
            return Mark(Kind.RECEIPTS)
        if has_way_out and "notif" not in local and not is_own_affair(message):
            return Mark(Kind.NEWSLETTERS, domain_of(envelope.sender))
    return Mark(Kind.NOTIFICATIONS, domain_of(envelope.sender)) if is_robot else None


def is_own_affair(message: Message) -> bool:
    """A bill, a demand or a warning, which has the sender and the footer of a newsletter often enough."""
    subject, opening = message.envelope.subject.lower(), " ".join(message.text[:_OPENING_CHARS].lower().split())
    if _DEMAND.search(subject) or _DEMAND.search(opening):
        return True
    return not _OFFER.search(subject) and any(words.search(subject) for words in (_OWN_AFFAIR, _RECEIPT))


def list_of(envelope: Envelope) -> str:
    """Its List-Id, or else the [tag] in its subject."""
    if envelope.list_id:
        name = envelope.list_id.partition(".")[0]
        # "exmh-users" stays one list when its host changes; "users" needs the host.
        return name if "-" in name else envelope.list_id
    return f"[{tag.lower()}]" if (tag := tag_of(envelope)) else ""


def tag_of(envelope: Envelope) -> str:
    return next((tag for tag in _TAG.findall(envelope.subject[:60]) if not _WARNING.match(tag.lower())), "")


def domain_of(address: str) -> str:
    """Without the hosts below it: news.example.co.uk gives example.co.uk."""
    host = address.rpartition("@")[2]
    return registered_domain(host) or host


def is_mail_provider(domain: str) -> bool:
    return domain.partition(".")[0] in _PROVIDERS
