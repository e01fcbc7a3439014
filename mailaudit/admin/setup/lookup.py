"""Looking a domain's server up, and having the user confirm it."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from mailaudit.admin.setup.dialogue import Dialogue
from mailaudit.errors import UsageError
from mailaudit.sources.discovery import autoconfig, records
from mailaudit.sources.discovery.server import NoAnswer, Server
from mailaudit.sources.tls import tls_context

T = TypeVar("T")


def confirmed_server(address: str, domain: str, login: str, ca_file: Path | None, user: Dialogue) -> Server | None:
    """None if none is found, or the user declines it. login: the name to sign in with, if the user gave one."""
    user.tell(f"Looking for the server of {domain}. No password is sent.")
    server, is_authentic = _look_up(address, domain, ca_file, user)
    if not server:
        user.tell("Found no server. Your provider's help pages name it.")
        return None
    server = replace(server, user=login or server.user)
    user.tell(f"Found {server}, to sign in as {server.user}.")
    if doubtful := not (is_authentic or f".{server.host}".endswith(f".{domain}")):
        user.tell(
            f"It is outside {domain}, and this rests on DNS, which can be forged. "
            f"Go on only if you know that {server.host} is your provider's."
        )
    if not user.prompts:
        security = "starttls" if server.starttls else "tls"
        options = f"--host {server.host} --port {server.port} --security {security} --user {shlex.quote(server.user)}"
        raise UsageError(f"Setup signs in only to a server that you have seen. If that one is right, add: {options}")
    return server if user.agrees(f"Sign in to {server.host}?", not doubtful) else None


def _look_up(address: str, domain: str, ca_file: Path | None, user: Dialogue) -> tuple[Server | None, bool]:
    """Also whether certificates vouch for the whole answer. One at a time, so that nobody is asked needlessly."""
    context = tls_context(ca_file)
    context.load_default_certs()

    def ask(whom: str, what: str, question: Callable[[], T]) -> T | None:
        user.tell(f"  Asking {whom} about {what}")
        try:
            return question()
        except NoAnswer as why:
            user.tell(f"    {why}")
            return None

    def fetch(url: str, what: str) -> Server | None:
        return ask(urlsplit(url).netloc, what, partial(autoconfig.server_at, url, address, context))

    for url in autoconfig.own_urls(address, domain):
        if server := fetch(url, address):
            return server, True
    if server := fetch(autoconfig.ISPDB + domain, domain):
        return server, True
    if server := ask("DNS", f"the IMAP server of {domain} (SRV)", partial(records.announced_server, address, domain)):
        return server, False
    for provider in ask("DNS", f"who takes mail for {domain} (MX)", partial(records.provider_domains, domain)) or ():
        if server := fetch(autoconfig.ISPDB + provider, provider):
            return server, False
    return None, False
