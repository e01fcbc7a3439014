"""A TLS proxy on loopback in front of a real server, to watch the commands and to misbehave on cue."""

import asyncio
import re
import threading
from contextlib import suppress
from types import SimpleNamespace

_LITERAL = re.compile(rb"\{(\d+)\}\r\n$")


class Cut(Exception):
    """Raised by a hook: send these last bytes, and drop the connection."""

    def __init__(self, last=b""):
        self.last = last


class Proxy:
    def __init__(self, server):
        self.server = server
        self.commands = []  # without their tags
        self.bytes_down = 0
        self.delay = 0
        self._clients, self._muted = set(), set()
        # (response) -> what the client gets instead, whatever else is set.
        self.always = lambda response: response
        self.reset()

    def reset(self):
        # (tag, command) -> a reply of our own, or None to pass the command on.
        self.answer = lambda tag, command: None
        # (command) -> what the server gets instead.
        self.alter = lambda command: command
        # (command, one response with its literals) -> what the client gets instead.
        self.rewrite = lambda command, response: response

    def hide(self, *names, wholly=True):
        """From LIST, and with wholly from every other command too."""
        pattern = rb'[ "](%s)("|\r|$| )' % b"|".join(re.escape(name.encode()) for name in names)
        self.rewrite = lambda command, response: (
            b"" if response.startswith(b"* LIST") and re.search(pattern, response) else response
        )
        if wholly:
            self.refuse(pattern)

    def refuse(self, pattern, why=b"[UNAVAILABLE] not now"):
        self.answer = lambda tag, command: b"%s NO %s\r\n" % (tag, why) if re.search(pattern, command) else None

    def cut_at(self, verb, *, carried_out, then=lambda: None):
        """Drops the connection at that command, before the server has it or once it has answered."""

        def hook(first, second):
            if (first.startswith(verb) and second[:1] != b"*") if carried_out else second.startswith(verb):
                then()
                raise Cut
            return second if carried_out else None

        setattr(self, "rewrite" if carried_out else "answer", hook)

    def session(self):
        """For an imitation that remembers what each connection has done: it may change commands and responses."""
        return SimpleNamespace(command=lambda command: command, response=lambda command, response: response)

    def drop_connections(self):
        for client in list(self._clients):
            self._loop.call_soon_threadsafe(client.transport.abort)

    def mute_connections(self):
        """As after a suspend: those that are open hear nothing more, and are not told."""
        self._muted = set(self._clients)

    def sent(self, pattern):
        return [command for command in self.commands if re.search(pattern, command)]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda loop, context: None)
        context = self.server.certificates.server_context()
        self._listener = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=context))
        self.port = self._listener.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *failure):
        async def close():
            self._listener.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _serve(self, from_client, to_client):
        to_server, current, session = None, b"", self.session()
        self._clients.add(to_client)

        async def upstream():
            nonlocal current
            while line := await from_client.readline():
                tag, _, command = line.rstrip(b"\r\n").partition(b" ")
                if re.fullmatch(rb"[A-P]{1,6}\d+", tag) and command:
                    self.commands.append(current := command)
                    await asyncio.sleep(self.delay)
                    if (reply := self.answer(tag, command)) is not None:
                        to_client.write(reply)
                        continue
                    line = b"%s %s\r\n" % (tag, session.command(self.alter(command)))
                to_server.write(line)

        async def downstream():
            while line := await from_server.readline():
                response = line
                while literal := _LITERAL.search(line):
                    response += await from_server.readexactly(int(literal[1]))
                    response += (line := await from_server.readline())
                self.bytes_down += len(response)
                if to_client not in self._muted:
                    to_client.write(self.rewrite(current, self.always(session.response(current, response))))
                await to_client.drain()

        try:
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server.plain_port, limit=1 << 24)
            pumps = [asyncio.create_task(upstream()), asyncio.create_task(downstream())]
            done, pending = await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            for pump in pending:
                pump.cancel()
            done.pop().result()
        except Cut as cut:
            to_client.write(cut.last)
        except (OSError, EOFError):
            pass
        finally:
            self._clients.discard(to_client)
            for writer in filter(None, (to_client, to_server)):
                with suppress(OSError):
                    writer.close()
