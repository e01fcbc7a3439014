"""A server's certificate that is not trusted."""

import imaplib
import ssl

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.errors import SignInError

# OpenSSL's codes for a certificate that signs itself, or whose authority is unknown.
_UNKNOWN_SIGNER = (2, 18, 19, 20, 21)


class UntrustedCertificate(SignInError):
    def __init__(self, where: str, error: ssl.SSLCertVerificationError) -> None:
        # Trusting it would not help with one that has expired, or is for another name.
        self.is_only_unknown = error.verify_code in _UNKNOWN_SIGNER
        why = "no known authority has signed it" if self.is_only_unknown else error.verify_message.rstrip(".")
        self.cause = f"The certificate of {where} is not trusted: {why}. No password was sent."
        super().__init__(f"{self.cause} Check the host name; for a private certificate authority, set ca_file.")


def certificate_of(account: Account) -> bytes | None:
    """In DER, and unverified. Nobody is signed in. None if the server cannot be reached."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    options = {"ssl": not account.starttls, "ssl_context": context, "timeout": account.timeout}
    try:
        with IMAPClient(account.host, account.imap_port, **options) as client:
            if account.starttls:
                client.starttls(context)
            return client.socket().getpeercert(binary_form=True)
    except (OSError, imaplib.IMAP4.error):
        return None
