"""The lines of a reply that are no orders: which are greetings and signatures, and which might limit an order."""

import difflib
import re
from collections.abc import Container

from mailaudit.digest.records import Verb


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LIMITS = _words(
    """except excepting exception excluding exclude but not no nope never don't dont without unless only apart
    besides other save minus bar skip ignore omit leave stay stays remain remains wait hold stop cancel scratch
    nevermind instead rather actually however though although if when once after before until till later tomorrow
    tonight next monday tuesday wednesday thursday friday saturday sunday maybe perhaps oops sorry correction wrong
    außer ausser ausgenommen nicht nein kein keine ohne aber nur bleibt später sauf pas non sans mais seulement hormis
    excepto salvo menos pero sólo solo exceto não tranne eccetto senza behalve niet maar zonder utom inte undtagen
    unntatt ikke oprócz nie bez kromě kivéve hariç paitsi кроме не нет без только крім"""
)
# In scripts that put no spaces between words.
_UNSPACED_LIMITS = re.compile("以外|除|不要|ないで|だけ|제외|말고|빼고")
_COURTESIES = _words(
    """hi hello hey dear good morning afternoon evening mailaudit please thanks thank thx ta you a an lot many much so
    very again in advance and best kind kindest warm warmest regards wishes cheers sincerely yours truly faithfully
    love bye take care have nice great day weekend the with br rgds x xx hallo guten morgen tag danke dank vielen
    schön mit freundlichen freundliche viele liebe beste herzliche gruß gruss grüße grüsse grüßen grüssen lg vg mfg
    bonjour salut merci beaucoup bien cordialement hola gracias muchas un saludo saludos ciao grazie cordiali saluti
    obrigado obrigada abraços bedankt groet groeten met vriendelijke hej tack mvh спасибо привет с уважением 谢谢
    ありがとう よろしくお願いします 감사합니다"""
)
_PARTICLES = _words("of and at for the de del della di da do dos du la le van von der den ter für und et y bin al")
_CONTACT = re.compile(r"\S+@\S+\.\w+|(?:https?://|www\.)\S+|\+?\(?\d(?:[ ()./-]{0,2}\d){8,}")
_NUMBER_OF_AN_ITEM = re.compile(r"(?<![\w.:/+-])\d\d?(?![\w:/-]|\.\d)")
_POSTSCRIPT = re.compile(r"\W*(?:P\.? ?P?S\b|p\.? ?s\b|Ps\b|(?i:edit|update|btw|oh)\b)")
_SMALL_PRINT = re.compile(
    r"(?i)confidential|privileged|intended (?:only|solely|for|recip)|disclaimer|registered (?:in|office)"
    r"|before printing|working hours|vertraulich|confidentiel|confidencial|riservat|vertrouwelijk"
)
_ABOUT_THIS_MAIL = re.compile(
    r"(?i)\W*(?:this (?:e-?mail|message)|the information|confidentiality|disclaimer|diese e-?mail)"
)
_LEAD_IN = re.compile(r"(?i)(?:(?:please|do|this|these|the|following|here|are|is|my|answers?|orders?)\b[ ,]*)+:")
_LONGEST_NAME = 8


def words_in(line: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", line.replace("’", "'"))


def has_a_limit(line: str) -> bool:
    return not _LIMITS.isdisjoint(words_in(line.lower())) or bool(_UNSPACED_LIMITS.search(line))


def begins_with_a_limit(line: str) -> bool:
    return has_a_limit(" ".join(words_in(line)[:2])) and not re.match(r"(?i)no\. ?\d", line)


def is_courtesy(line: str) -> bool:
    words = words_in(line.lower())
    return bool(_LEAD_IN.fullmatch(line)) or (_COURTESIES.issuperset(words) and not re.search(r"\d", line))


def is_greeting(line: str) -> bool:
    """With or without a name."""
    return is_courtesy(line) or (words_in(line.lower())[:1] in (["hi"], ["hello"], ["dear"]) and is_a_name(line, ()))


def is_a_name(line: str, own: Container[str]) -> bool:
    """Or an address: how a signature begins that nothing marks. own: the words of the sender's name, in lower case."""
    rest = _CONTACT.sub("", line)
    words = [word for word in words_in(rest) if word.lower() not in own]
    return (
        len(words) <= _LONGEST_NAME
        and not (re.search(r"[\d?]", rest) or rest.endswith(":") or is_postscript(line))
        and not any(has_a_limit(word) or word.lower() in (*Verb, "all", "item", "number") for word in words)
        and all(word[0].isupper() or word in _COURTESIES or word in _PARTICLES for word in words)
    )


def is_postscript(line: str) -> bool:
    return bool(_POSTSCRIPT.match(line))


def is_small_print(paragraph: str) -> bool:
    return bool(_SMALL_PRINT.search(paragraph))


def begins_small_print(line: str) -> bool:
    return is_small_print(line) and bool(_ABOUT_THIS_MAIL.match(line))


def stands_out_of_a_signature(line: str) -> bool:
    """A signature may say nearly anything, so only what is plainly about the order counts."""
    words = words_in(_CONTACT.sub("", line).lower())
    has_a_verb = any(difflib.get_close_matches(word, list(Verb), 1, 0.75) for word in words[:3])
    names_an_item = bool(_NUMBER_OF_AN_ITEM.search(_CONTACT.sub("", line)))
    return (
        is_postscript(line)
        or begins_with_a_limit(line)
        or (names_an_item and (has_a_verb or not words or has_a_limit(re.sub(r"(?i)\bno\.", "", line))))
        or (bool(words) and words[0] in list(Verb) and len(words) < 5 and "touch" not in words)
    )
