"""A bank whose statements the owner always files, so that mailaudit is sure of them."""

import re

from support.mail import raw

BANK = "Money/Bank"


def statement(number, **headers):
    text = "Your monthly statement for the business account is ready. Sign in to online banking to see it."
    return raw(
        f"Your statement {number}",
        text,
        "statements@bank.example",
        1_766_000_000 + (number - 100) * (86400 if number < 99 else 60),
        **headers,
    )


def numbers(user, folder):
    """Of the new statements there."""
    found = (re.fullmatch(r"Your statement (\d{3})", subject) for subject in user.subjects()[folder])
    return [int(match[1]) for match in found if match]
