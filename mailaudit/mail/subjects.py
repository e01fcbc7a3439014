"""Subjects without the marks of replies and forwards."""

import re

_REPLY = (
    "re|r|rif|aw|sv|vs|antw|res|odp|odg|atb|ats|vá|vast|bls|ynt|yanıt|ответ|отв|відп|απ|σχετ|השב|תשובה|رد|پاسخ"
    "|回复|答复|回覆|答覆|返信|답장|회신|ตอบกลับ|ตอบ|trả lời"
)
_FORWARD = (
    "fwd?|i|wg|tr|rv|enc|pd|vb|vl|fs|doorst|trs|ilt|i̇lt|továbbítás|пересл|переслано|πρθ|הועבר|إعادة توجيه"
    "|转发|轉寄|轉發|転送|전달|ส่งต่อ"
)
_MARKS = re.compile(
    rf"(?:\s*(?:\[[^\[\]]{{1,40}}\]\s*)?(?:{_REPLY}|{_FORWARD})\.?(?:\[\d+\]|\(\d+\)|[\^*]\d+)?\s*[:：])+"
)
_TAG = re.compile(r"^\s*\[[^\[\]]{1,40}\]")


def is_reply(subject: str) -> bool:
    return bool(_MARKS.match(subject.lower()))


def bare_subject(subject: str) -> str:
    """The same for a message and its replies, wherever a list puts its tag."""
    subject = subject.lower()
    marks = _MARKS.match(subject)
    return " ".join(_TAG.sub("", subject[marks.end() if marks else 0 :]).split())
