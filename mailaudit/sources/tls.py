"""Which certificates to trust."""

import ssl
from pathlib import Path

from mailaudit.errors import UsageError


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise UsageError(f"Cannot use ca_file {ca_file}: {error.strerror}. It must be a PEM certificate.") from None
    # So that ca_file may be the server's own certificate, as with Proton Bridge.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context
