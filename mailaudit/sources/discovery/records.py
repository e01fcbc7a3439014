"""What DNS says about a domain's mail. Anyone on the way can forge it."""

from typing import Any

import dns.exception
import dns.resolver

from mailaudit.mail.domains import registered_domain
from mailaudit.sources.discovery.server import NoAnswer, Server, host_name

DEADLINE_SECONDS = 3.0
MAX_PROVIDER_DOMAINS = 3


def announced_server(address: str, domain: str) -> Server:
    """RFC 6186. Of equal priority, TLS goes before STARTTLS (RFC 8314)."""
    found = [
        (record.priority, starttls, -record.weight, host, record.port)
        for service, starttls in (("_imaps", False), ("_imap", True))
        for record in _records(f"{service}._tcp.{domain}", "SRV")
        # The target "." says that there is no such service.
        if (host := host_name(record.target.to_text())) and record.port
    ]
    if not found:
        raise NoAnswer("nothing")
    _, starttls, _, host, port = min(found)
    return Server(host, port, starttls, address)


def provider_domains(domain: str) -> list[str]:
    """The domains above the host that takes this one's mail, the longest first, and no public suffix."""
    hosts = [
        (record.preference, host) for record in _records(domain, "MX") if (host := host_name(record.exchange.to_text()))
    ]
    labels = min(hosts)[1].split(".") if hosts else []
    above = [".".join(labels[first:]) for first in range(len(labels) > 2, len(labels) - 1)]
    if not (others := [name for name in above if name != domain and registered_domain(name)]):
        raise NoAnswer("no other provider")
    return others[-MAX_PROVIDER_DOMAINS:]


def _records(name: str, kind: str) -> list[Any]:
    try:
        return list(dns.resolver.resolve(f"{name}.", kind, lifetime=DEADLINE_SECONDS))
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []
    except (dns.exception.DNSException, OSError):
        raise NoAnswer("no answer") from None
