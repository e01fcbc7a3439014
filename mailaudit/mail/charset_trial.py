"""Trying charsets in turn, and guessing if none fits. Slow to import; a sync with nothing new does without."""

import logging
from collections.abc import Callable

from bs4.dammit import UnicodeDammit

logging.getLogger("bs4").setLevel(logging.ERROR)
logging.getLogger("chardet").setLevel(logging.ERROR)


class Trial(UnicodeDammit):
    def __init__(self, data: bytes, labels: list[str], is_html: bool, codec_of: Callable[[str], str | None]) -> None:
        self._codec_of = codec_of
        super().__init__(data, is_html=is_html, user_encodings=labels)

    def find_codec(self, charset: str) -> str | None:
        return self._codec_of(charset[:60])

    def _to_unicode(self, data: bytes, encoding: str, errors: str = "strict") -> str:
        # One of Outlook's extra signs in ISO-2022-JP would make the whole text pass for ASCII.
        return str(data, encoding, "replace" if data.isascii() else errors)
