"""The sync's rows of the speed table. Needs mbsync.

PYTHONPATH=tests python tests/benchmarks/speed_sync.py MAILDIR
"""

import asyncio
import email
import imaplib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from support.dovecot import Dovecot
from support.mbsync import mbsync_settings
from support.proxy import Proxy

ROUND_TRIP_SECONDS = 0.05


class FarProxy(Proxy):
    """Delays all that the client sends. A round trip starts whenever it sends after having been answered."""

    round_trips = 0
    hidden = b""  # a capability

    async def _serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server.plain_port, limit=1 << 24)
        answered, on_the_way = True, asyncio.Queue()

        async def send():
            nonlocal answered
            while data := await from_client.read(1 << 16):
                self.round_trips += answered
                answered = False
                on_the_way.put_nowait((time.monotonic() + ROUND_TRIP_SECONDS, data))

        async def arrive():
            while True:
                due, data = await on_the_way.get()
                await asyncio.sleep(due - time.monotonic())
                to_server.write(data)

        async def answer():
            nonlocal answered
            while line := await from_server.readline():
                answered = True
                to_client.write(line.replace(self.hidden, b""))

        pumps = [asyncio.create_task(pump()) for pump in (send, arrive, answer)]
        with suppress(OSError):
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        for pump in pumps:
            pump.cancel()
        to_client.close()
        to_server.close()


def seconds(*command):
    began = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def floor(user):
    """The seconds that imaplib takes to fetch every message, and those that the email package takes to parse them."""
    began, parsing = time.perf_counter(), 0.0
    with user.client() as client:
        names = [name for flags, _, name in client.list_folders() if b"\\Noselect" not in flags]
    with imaplib.IMAP4("127.0.0.1", user.server.plain_port) as imap:
        imap.login(user.name, user.password)
        for name in names:
            is_empty = imap.select(f'"{name}"', readonly=True)[1] == [b"0"]
            replies = [] if is_empty else imap.fetch("1:*", "BODY.PEEK[]")[1]
            fetched = time.perf_counter()
            for _, raw in replies[::2]:
                email.message_from_bytes(raw)
            parsing += time.perf_counter() - fetched
    return time.perf_counter() - began - parsing, parsing


def rows(large: Path, scratch: Path):
    """(work, measured)"""
    with Dovecot() as server:
        user, near, config = server.new_user(), scratch / "near", scratch / "imap.toml"
        shutil.copytree(large, server.home(user))
        server.own(server.home(user))
        folders = list(server.home(user).rglob("cur"))
        messages = sum(len(list(folder.iterdir())) for folder in folders)
        (scratch / "mbsyncrc").write_text(mbsync_settings(user, near) + "Sync Pull\n")
        config.write_text(user.section(scratch))
        # Dovecot indexes on first sight, which neither should pay for.
        seconds("doveadm", "-c", server.root / "dovecot.conf", "fetch", "-u", user.name, "size.virtual", "all")
        mbsync = ["mbsync", "-q", "-c", scratch / "mbsyncrc", "all"]
        sync = [sys.executable, "-m", "mailaudit", "sync", "--config", config, "--state", scratch / "imap"]
        firsts = []
        for _ in range(3):
            for copy in (near, scratch / "imap"):
                shutil.rmtree(copy, ignore_errors=True)
            near.mkdir()
            firsts.append((seconds(*mbsync), seconds(*sync), *floor(user)))
        peer, ours, fetching, parsing = map(statistics.median, zip(*firsts, strict=True))
        measured = f"{ours:.1f} s; {ours / peer:.1f} times mbsync's {peer:.1f} s"
        yield f"First `sync`, {messages:,}", f"{measured}. Floor {fetching:.1f} s to fetch and {parsing:.1f} s to parse"
        peer, ours = map(statistics.median, zip(*((seconds(*mbsync), seconds(*sync)) for _ in range(9)), strict=True))
        yield "`sync` with nothing new", f"{ours:.2f} s; {ours / peer:.1f} times mbsync's {peer:.2f} s"
        for hidden, how in ((b"", ""), (b" LIST-STATUS", ", without LIST-STATUS")):
            with FarProxy(server) as proxy:
                proxy.hidden = hidden
                config.write_text(user.section(scratch, port=proxy.port))
                took = seconds(*sync)
            measured = f"{took:.1f} s; {proxy.round_trips} round trips after the greeting, for {len(folders)} folders"
            yield f"The same 50 ms away{how}", measured


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        for row in rows(Path(sys.argv[1]), Path(directory)):
            print(f"| {' | '.join(row)} |", flush=True)
