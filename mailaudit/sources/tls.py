"""Which certificates to trust."""

import ssl
import sys
from pathlib import Path

import certifi

from mailaudit.errors import UsageError


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise UsageError(f"Cannot use ca_file {ca_file}: {error.strerror}. It must be a PEM certificate.") from None
    if not ca_file and sys.platform in ("win32", "darwin"):
        # Windows fetches a root only when its own programs need it, and python.org's Python for macOS comes with none.
        context.load_verify_locations(certifi.where())
    # So that ca_file may be the server's own certificate, as with Proton Bridge.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    # Since Python 3.13 it would refuse an authority without a key usage, as `openssl req -x509` makes them.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
