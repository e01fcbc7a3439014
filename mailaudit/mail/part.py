"""One MIME part. The email package reads its parameters and undoes its transfer encoding."""

import binascii
import email.message
import re
from functools import cached_property
from typing import Any

from mailaudit.mail.budget import Budget
from mailaudit.mail.decoding import decode_raw, is_python_charset, octets

MAX_PART_BYTES = 256 << 10
# Marks a part of which a source fetched less than there is.
UNFETCHED_HEADER = "x-mailaudit-unfetched"
# Marks a text that a source has written only so that the message keeps its id.
SUPERSEDED_HEADER = "x-mailaudit-superseded"
# Where From has only a name, a source that knows the address puts it here, since the id hangs on From.
SENDER_HEADER = "x-mailaudit-sender"
# The email package keeps several copies of what it decodes, and an object for each line.
_DECODED_AT_ONCE = 2 * MAX_PART_BYTES
# Even searching a longer one must be paid for.
_SHORT_HEADER = 1000
_ONLY_A_CHARSET = re.compile(r'[\w/]+;\s*charset=("?)([\w-]+)\1', re.ASCII | re.IGNORECASE)
_NOT_ENCODED = ("", "7bit", "8bit", "binary")
_NOT_ASCII = bytes(range(128, 256))


def is_readable(content_type: str, disposition: str | None) -> bool:
    return disposition != "attachment" and content_type in ("text/plain", "text/html", "text/enriched")


class _Fields(email.message.Message):
    def get_param(self, *args: Any, **options: Any) -> Any:
        value = super().get_param(*args, **options)
        if isinstance(value, tuple) and value[0] and not is_python_charset(value[0]):
            return "unknown", *value[1:]
        return value


class Part:
    def __init__(self, headers: dict[str, str], default_type: str, budget: Budget) -> None:
        """headers: the first value of each as written, by its name in lower case. Delivery headers are joined."""
        self.headers, self._budget = headers, budget
        self.children: list[Part] = []
        self.body = b""
        self.has_stray_line = False  # its headers end at a line that is neither a header nor blank
        self.spare_text = ""  # of a wrapper, which mostly repeats the message's own
        written = _first_word(headers.get("content-type", default_type))
        self.content_type = written[:_SHORT_HEADER].lower() if written.count("/") == 1 else "text/plain"
        self.main_type, _, self.subtype = self.content_type.partition("/")

    def disposition(self) -> str:
        return _first_word(self.headers.get("content-disposition", ""))[:_SHORT_HEADER].lower()

    def boundary(self) -> str | None:
        return self._parameters().get_boundary() if self._may_look_for("boundary") else None

    @cached_property
    def charset(self) -> str | None:
        if not self._may_look_for("charset"):
            return None
        if plain := _ONLY_A_CHARSET.fullmatch(self.headers["content-type"]):
            return plain[2].lower()
        return self._parameters().get_content_charset()

    def breaks_inside_words(self) -> bool:
        """RFC 3676's DelSp."""
        return self._may_look_for("delsp") and str(self._parameters().get_param("delsp")).lower() == "yes"

    @cached_property
    def file_name(self) -> str:
        # Parameters of the original would come back with 8-bit letters replaced.
        naming = [name for name in ("content-disposition", "content-type") if self._may_look_for("name", name)]
        if not naming:
            return ""
        decoded = _Fields()
        for name in naming:
            decoded.set_raw(name, decode_raw(octets(self.headers[name])))
        return decoded.get_filename("")

    def _parameters(self) -> _Fields:
        fields = _Fields()
        fields.set_raw("content-type", self.headers["content-type"])
        return fields

    def _may_look_for(self, parameter: str, header: str = "content-type") -> bool:
        value = self.headers.get(header, "")
        return (len(value) > _SHORT_HEADER or parameter in value.lower()) and self._budget.affords_parameters(value)

    def transfer_encoding(self) -> str:
        return self.headers.get("content-transfer-encoding", "")[:_SHORT_HEADER].lower()

    @cached_property
    def content(self) -> bytes:
        """The decoded body, up to one byte more than MAX_PART_BYTES."""
        return self._decoded(_DECODED_AT_ONCE)[: MAX_PART_BYTES + 1]

    def whole_content(self) -> bytes:
        return self._decoded(len(self.body))

    def start(self, size: int) -> bytes:
        """Of a text. Half a character at a cut would mislead the detector."""
        start = self.content[:size]
        is_cut = len(self.content) > size or UNFETCHED_HEADER in self.headers
        return start.rstrip(_NOT_ASCII) or start if is_cut else start

    def hold(self, contents: list["Part"]) -> None:
        """Makes a wrapper stand for what was in it."""
        self.children, self.content_type, self.main_type = contents, "multipart/mixed", "multipart"

    def _decoded(self, most: int) -> bytes:
        encoding = self.transfer_encoding()
        if encoding in _NOT_ENCODED:
            return self.body[:most]
        if len(self.body) > _DECODED_AT_ONCE and encoding == "quoted-printable":
            return binascii.a2b_qp(self.body)
        if len(self.body) > _DECODED_AT_ONCE and encoding == "base64":
            return _from_base64(self.body)
        fields = _Fields()
        fields.set_raw("content-transfer-encoding", encoding)
        fields.set_payload(self.body[:most])
        return fields.get_payload(decode=True)  # type: ignore[return-value]


def _first_word(header: str) -> str:
    return header.partition(";")[0].strip()


def _from_base64(body: bytes) -> bytes:
    """As the email package has it: padding may be missing, and a last letter too many leaves all undecoded."""
    try:
        return binascii.a2b_base64(body + b"==")
    except binascii.Error:
        return body.translate(None, b"\r\n")
