"""Opening the daemon's page."""

import logging
import webbrowser

log = logging.getLogger(__name__)


def open_page(link: str) -> None:
    log.info("If no browser opens, use this address. It works once, within five minutes:")
    print(link, flush=True)
    webbrowser.open(link)
