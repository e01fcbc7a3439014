"""The servers of common providers."""

from dataclasses import dataclass

_APP_PASSWORD = "This provider wants an app password, which you create in your account's security settings."


@dataclass(frozen=True)
class ServerPreset:
    host: str
    port: int = 993
    oauth: str | None = None
    note: str = ""
    optional_oauth: str | None = None  # in place of a password


_PRESETS = {
    "gmail.com googlemail.com": ServerPreset(
        "imap.gmail.com", note=f"{_APP_PASSWORD} Or use OAuth.", optional_oauth="google"
    ),
    "outlook.com hotmail.com live.com msn.com outlook.de hotmail.co.uk hotmail.de hotmail.fr": ServerPreset(
        "outlook.office365.com",
        oauth="microsoft",
        note="Microsoft takes no passwords; you need an app's client id. At Outlook.com, IMAP is off until you switch "
        "it on under Settings, Mail, Forwarding and IMAP; at work, that is up to your administrator.",
    ),
    "icloud.com me.com mac.com": ServerPreset("imap.mail.me.com", note=_APP_PASSWORD),
    "yahoo.com yahoo.co.uk yahoo.de yahoo.fr ymail.com": ServerPreset("imap.mail.yahoo.com", note=_APP_PASSWORD),
    "aol.com": ServerPreset("imap.aol.com", note=_APP_PASSWORD),
    "fastmail.com fastmail.fm": ServerPreset("imap.fastmail.com", note=_APP_PASSWORD),
    "gmx.de gmx.net gmx.at gmx.ch": ServerPreset(
        "imap.gmx.net", note="Switch on IMAP in the web mail's settings first."
    ),
    "web.de": ServerPreset("imap.web.de", note="Switch on IMAP in the web mail's settings first."),
    "posteo.de posteo.net": ServerPreset("posteo.de"),
    "mailbox.org": ServerPreset("imap.mailbox.org"),
    "proton.me protonmail.com pm.me": ServerPreset(
        "127.0.0.1", 1143, note="Use Proton Bridge's password. Its certificate is its own, so you have to trust it."
    ),
}
_OTHER_NAMES = {
    "imap.googlemail.com": "imap.gmail.com",
    "imap-mail.outlook.com": "outlook.office365.com",
    "outlook.office.com": "outlook.office365.com",
}


def preset_at(host: str, port: int | None) -> ServerPreset | None:
    server = _OTHER_NAMES.get(host.lower(), host.lower()), port or 993
    return next((preset for preset in _PRESETS.values() if (preset.host, preset.port) == server), None)


def preset_for(address: str) -> ServerPreset | None:
    domain = address.rpartition("@")[2].strip().lower()
    return next((preset for domains, preset in _PRESETS.items() if domain in domains.split()), None)
