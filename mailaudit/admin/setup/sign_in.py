"""A trial sign-in, with a way on from each failure. The secret is stored only once it has worked."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from mailaudit.admin.setup.dialogue import Dialogue
from mailaudit.admin.setup.draft import AccountDraft
from mailaudit.admin.setup.locate import folders_on_disk, typed_server
from mailaudit.admin.setup.own_files import keep_certificate, keep_password
from mailaudit.config import STARTTLS_PORTS, Account
from mailaudit.errors import SignInError, SourceError
from mailaudit.folders.folder import Folder
from mailaudit.sources.auth import secrets
from mailaudit.sources.imap.certificate import UntrustedCertificate, certificate_of
from mailaudit.sources.imap.connection import connect
from mailaudit.sources.imap.source import ImapSource

_WITHOUT_A_KEYRING = (
    "Give --password-command, with a command that prints the password. Under systemd, use LoadCredential= and "
    "--password-command 'cat \"$CREDENTIALS_DIRECTORY/password\"'."
)
_WITH_A_CERTIFICATE = "Check the host name; for a private certificate authority, give --ca-file."

Remedies = dict[str, Callable[[], object]]


class SignIn:
    def __init__(self, draft: AccountDraft, user: Dialogue, *, device: bool) -> None:
        """device: whether OAuth's consent is given on another one."""
        self._draft, self._user, self._device = draft, user, device
        self._password = self._client_secret = ""
        self._token: dict[str, Any] = {}
        self._in_a_file = bool(self._account.password_file)

    @property
    def _account(self) -> Account:
        return self._draft.config().accounts[self._draft.name]

    def until_it_works(self) -> list[Folder]:
        while True:
            try:
                return self._try(self._account)
            except SourceError as error:
                self._recover(error)

    def keep_the_secret(self) -> None:
        while True:
            try:
                return self._keep(self._account)
            except secrets.KeyringFailed as error:
                self._recover(error)

    def _try(self, account: Account) -> list[Folder]:
        if account.mailbox:
            return folders_on_disk(account.mailbox)
        with connect(account, None if self._draft.has_its_secret(account) else self._secret(account)) as client:
            return ImapSource(client, account).folders()

    def _secret(self, account: Account) -> str:
        if not self._in_a_file:
            # Without a keyring, say so before asking for anything.
            secrets.read_secret(secrets.keyring_entry(account.user, account.host))
        if account.oauth:
            self._token = self._token or self._consent(account)
            return self._token["access_token"]
        self._password = self._password or self._user.secret(f"Password of {account.user} at {account.host}")
        return self._password

    def _consent(self, account: Account) -> dict[str, Any]:
        from mailaudit.sources.auth import oauth  # noqa: PLC0415 (17 MB in every daemon)

        user, sends = self._user, self._draft.config().digest.smtp_oauth == self._draft.name
        self._client_secret = user.secret("Client secret") if account.oauth == "google" else ""
        uses: list[oauth.Use] = ["imap", "smtp"] if sends else ["imap"]
        if not self._device:
            return oauth.consent_in_browser(account, uses, self._client_secret, user.open_page)
        return oauth.consent_on_device(
            account, uses, lambda url, code: user.tell(f"Open {url} and enter the code {code}")
        )

    def _keep(self, account: Account) -> None:
        if self._token:
            from mailaudit.sources.auth.oauth import store_grant  # noqa: PLC0415 (17 MB in every daemon)

            store_grant(account, self._token, self._client_secret)
        elif self._password and self._in_a_file:
            self._draft.settings["password_file"] = keep_password(self._draft.file, account, self._password)
        elif self._password:
            secrets.write_secret(secrets.keyring_entry(account.user, account.host), self._password)

    def _recover(self, error: SourceError) -> None:
        account, user = self._account, self._user
        change: Remedies = {"Change the server or the user name": self._change_the_server} if account.host else {}
        remedies: Remedies = {"Try again": lambda: None}
        cause, option = str(error), ""
        if isinstance(error, secrets.KeyringFailed):
            cause, option = error.cause, _WITHOUT_A_KEYRING
            remedies = {"I have started or unlocked the keyring: try again": lambda: None}
            if not account.oauth:
                remedies["Keep the password unencrypted, in a file that only I can read"] = self._do_without_the_keyring
        elif isinstance(error, UntrustedCertificate):
            cause, option, remedies = error.cause, _WITH_A_CERTIFICATE, change | remedies
            if error.is_only_unknown:
                remedies["Look at its certificate, to trust it"] = partial(self._offer_to_trust, account)
        elif isinstance(error, SignInError) and (self._password or account.oauth):
            remedies = {"Type the password again" if self._password else "Give consent again": self._forget} | change
        else:
            remedies |= change
        if not user.prompts:
            raise SignInError(f"{cause} {option}") if option else error
        user.warn(cause)
        list(remedies.values())[user.choose("What now?", list(remedies), 0)]()

    def _forget(self) -> None:
        self._password, self._token = "", {}

    def _do_without_the_keyring(self) -> None:
        self._in_a_file = True

    def _change_the_server(self) -> None:
        account, user = self._account, self._user
        server = {"port": None, "security": None} | typed_server(user, f"{account.host}:{account.imap_port}")
        if server["port"] not in (None, 993, *STARTTLS_PORTS):
            starttls = user.choose("How is that port encrypted?", ["TLS", "STARTTLS"], int(account.starttls))
            server["security"] = "starttls" if starttls else "tls"
        self._draft.settings |= server | {"user": user.text("The name to sign in with", "--user", account.user)}
        self._forget()

    def _offer_to_trust(self, account: Account) -> None:
        if not (certificate := certificate_of(account)):
            self._user.tell(f"{account.host} broke off before its certificate could be fetched.")
            return
        fingerprint = hashlib.sha256(certificate).digest().hex(":").upper()
        self._user.tell(f"The certificate's SHA-256 fingerprint is {fingerprint}")
        self._user.tell("Compare it with what the server's administrator gives. Whoever has it gets your password.")
        if self._user.agrees(f"Trust this certificate for {account.host}?", False):
            self._draft.settings["ca_file"] = keep_certificate(self._draft.file, certificate)
