"""A digest's secret is never stored, however a client quotes it."""

import pytest

from mailaudit.mail.digest_secret import hashed
from mailaudit.mail.reader import read_message

SECRET = "mailaudit-0123456789abcdef01234567"


@pytest.mark.parametrize("line_break", ["\n", "\r\n> ", " \n>> "])
def test_a_secret_that_is_broken_across_lines_is_hashed(line_break):
    for at in range(1, len(SECRET)):
        quoted = f"> mailaudit has news\n> <mailto:me@example.org?subject={SECRET[:at]}{line_break}{SECRET[at:]}>"
        assert f"subject={hashed(SECRET)}>" in read_message(f"Subject: Re: digest\n\n{quoted}".encode()).text
