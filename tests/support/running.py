"""A running daemon with its bridge."""

from contextlib import contextmanager

import httpx

from support.command import Installation
from support.server import free_port, is_listening, wait_until


def _is_ready(status):
    return (status["ready"] or status["needs_folders"]) and status["last_audit"]


@contextmanager
def bridged(configure, accounts):
    """Yields the installation, and a paired client, once the first audit is done."""
    port = free_port()
    installation = configure(f'{accounts}[digest]\ndeliver = "none"\n[bridge]\nport = {port}\n')
    [installation.pairing] = installation.rows("pair")
    headers = {"Authorization": f"Bearer {installation.pairing['token']}"}
    with (
        installation.daemon() as installation.process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1/", headers=headers, timeout=60, trust_env=False
        ) as client,
    ):
        wait_until(lambda: is_listening(port) or installation.process.poll() is not None, "the bridge listens")
        assert installation.process.poll() is None, "the daemon has ended"
        wait_until(
            lambda: all(map(_is_ready, client.get("status").json()["accounts"])),
            "it is ready",
            600,
        )
        yield installation, client


def configurer(directory):
    def configure(text):
        (directory / "config.toml").write_text(text)
        return Installation(directory / "state", "--config", directory / "config.toml")

    return configure
