"""The accounts in Thunderbird's profiles. Its passwords are not read."""

import configparser
import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from mailaudit.errors import UsageError
from mailaudit.sources.discovery.server import Server, port_number

log = logging.getLogger(__name__)

MAX_BYTES = 16 << 20
_PREFERENCE = re.compile(r'^[ \t]*user_pref\([ \t]*"(mail\.[^"\n]+)"[ \t]*,(.*)\)[ \t]*;', re.MULTILINE)
_TLS = "3"  # of socketType


@dataclass(frozen=True)
class ThunderbirdAccount:
    """With neither server nor directory, it is one of Exchange's own protocol."""

    address: str  # for Local Folders, their name
    server: Server | None = None
    directory: Path | None = None


def usual_places() -> list[Path]:
    home = Path.home()
    return [
        home / ".thunderbird",
        home / ".mozilla-thunderbird",
        platformdirs.user_config_path("thunderbird", appauthor=False, roaming=True),  # on Windows, in %APPDATA%
        home / "snap/thunderbird/common/.thunderbird",
        *sorted(home.glob(".var/app/*.[Tt]hunderbird*/.thunderbird")),
        *sorted(home.glob("AppData/Local/Packages/*Thunderbird*/LocalCache/Roaming/Thunderbird")),
        home / "Library/Thunderbird",
    ]


def thunderbird_accounts(place: Path | None) -> list[ThunderbirdAccount]:
    """place: a profile, or a directory with profiles.ini. Those of the profile last used come first."""
    profiles = [profile for case in ([place] if place else usual_places()) for profile in _profiles(case)]
    if place and not profiles:
        raise UsageError(f"{place} is no Thunderbird profile. Name the directory that holds its prefs.js.")
    profiles.sort(key=lambda profile: -(profile / "prefs.js").stat().st_mtime)
    return list(dict.fromkeys(account for profile in profiles for account in _accounts(profile)))


def _profiles(place: Path) -> list[Path]:
    place = place.expanduser().absolute()
    place = place.parent if place.name.lower() in ("prefs.js", "profiles.ini") else place
    listing = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        listing.read_string("\n".join(map(str.strip, _text(place / "profiles.ini").splitlines())))
    except configparser.Error:
        log.warning("Skipped %s, which is damaged.", place / "profiles.ini")
    profiles = []
    for profile in (place, *(place / path.strip('"') for section in listing.values() if (path := section.get("path")))):
        with suppress(OSError):
            profiles += [profile] * (profile / "prefs.js").is_file()
    return profiles


def _text(file: Path) -> str:
    try:
        if file.stat().st_size <= MAX_BYTES:
            return file.read_text("utf-8-sig", "replace")
        log.warning("Skipped %s, which is over %d MB.", file, MAX_BYTES >> 20)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        log.warning("Skipped %s: %s.", file, error.strerror)
    return ""


def _preferences(profile: Path) -> dict[str, str]:
    found = {}
    # user.js overrides prefs.js.
    for name, value in _PREFERENCE.findall(f"{_text(profile / 'prefs.js')}\n{_text(profile / 'user.js')}"):
        with suppress(ValueError, RecursionError):
            found[name] = str(json.loads(value)).strip()
    return found


def _accounts(profile: Path) -> Iterator[ThunderbirdAccount]:
    preferences = _preferences(profile)
    # Removed accounts leave their servers' settings behind.
    for key in preferences.get("mail.accountmanager.accounts", "").split(","):
        account = f"mail.account.{key.strip()}"
        identity = preferences.get(f"{account}.identities", "").partition(",")[0].strip()
        address = preferences.get(f"mail.identity.{identity}.useremail", "")
        if found := _account(profile, preferences, f"mail.server.{preferences.get(f'{account}.server')}", address):
            yield found


def _account(profile: Path, preferences: dict[str, str], server: str, address: str) -> ThunderbirdAccount | None:
    def setting(name: str) -> str:
        return preferences.get(f"{server}.{name}", "")

    # Older releases kept a changed name beside the first one.
    host, user = setting("realhostname") or setting("hostname"), setting("realuserName") or setting("userName")
    kind, starttls = setting("type"), setting("socketType") != _TLS
    if kind == "imap" and host and (user := user or address):
        port = port_number(setting("port")) or (143 if starttls else 993)
        return ThunderbirdAccount(address or user, Server(host.lower(), port, starttls, user))
    if kind in ("pop3", "none") and setting("hidden") != "True":
        # The absolute path is stale in a profile that was moved.
        relative = setting("directory-rel")
        directory = relative.removeprefix("[ProfD]") if relative.startswith("[ProfD]") else setting("directory")
        return ThunderbirdAccount(address or setting("name") or host, None, profile / directory) if directory else None
    return ThunderbirdAccount(address) if kind in ("ews", "owl", "graph") and address else None
