"""Courier's real imapd on loopback. It is unpacked, not installed, because its package conflicts with Dovecot's.

Courier signs people in through a daemon at a fixed path. Here a few lines do that, and then start imapd as it would.
"""

import os
import pwd
import re
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from support import quick
from support.proxy import Proxy
from support.server import PASSWORD, Certificates, User

PACKAGES = Path(sys.prefix) / "courier"


class _Login(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        courier = self.server.courier
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.wfile.write(b"* OK Courier-IMAP ready.\r\n")
        for line in self.rfile:
            tag, verb, *arguments = line.decode().split()
            if verb == "LOGIN":
                courier.serve(self.connection, tag, arguments[0])
                return
            self.wfile.write(f"* CAPABILITY {courier.settings['IMAP_CAPABILITY']}\r\n{tag} OK done\r\n".encode())


class Courier(ExitStack):
    prefix, separator = "INBOX.", "."

    def __enter__(self):
        quick.leave_out()
        packages = list(PACKAGES.glob("*.deb"))
        assert packages, "Courier has not been downloaded; tests/run does that"
        self.root = root = Path(tempfile.mkdtemp(prefix="courier-"))
        self.callback(shutil.rmtree, root, ignore_errors=True)
        for package in packages:
            subprocess.run(["dpkg", "-x", package, root], check=True)
        root.chmod(0o755)
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.certificates, self._users = Certificates(root), 0
        self.settings = dict(re.findall(r'(?m)^(IMAP_\w+)="?([^"\n]*)', (root / "etc/courier/imapd").read_text()))
        self.settings["LD_LIBRARY_PATH"] = ":".join(map(str, {path.parent for path in root.rglob("lib*.so.*")}))
        # Without this watcher of files, imapd waits a second at each step.
        self.settings["GAM_CLIENT_ID"] = root.name
        self._as_owner = {"user": self._owner.pw_uid, "group": self._owner.pw_gid}
        watcher = subprocess.Popen(
            [root / "usr/libexec/gam_server", "--notimeout"], env=self.settings, **self._as_owner
        )
        self.callback(watcher.wait)
        self.callback(watcher.kill)
        listener = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Login)
        listener.courier, listener.daemon_threads, self.plain_port = self, True, listener.server_address[1]
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        self.callback(listener.server_close)
        self.callback(listener.shutdown)
        self.tls_port = self.enter_context(Proxy(self)).port
        return self

    def serve(self, connection, tag, name):
        subprocess.run(
            [self.root / "usr/bin/imapd", "Maildir"],
            stdin=connection,
            stdout=connection,
            stderr=subprocess.DEVNULL,
            cwd=self.root / name,
            **self._as_owner,
            env=self.settings
            | {"IMAPLOGINTAG": tag, "AUTHENTICATED": name, "TCPREMOTEIP": "127.0.0.1", "TCPREMOTEPORT": "1"},
        )

    def new_user(self):
        self._users += 1
        name = f"user{self._users}"
        for directory in ("", "Maildir", "Maildir/cur", "Maildir/new", "Maildir/tmp"):
            (self.root / name / directory).mkdir()
            os.chown(self.root / name / directory, self._owner.pw_uid, self._owner.pw_gid)
        return User(self, name, PASSWORD)

    def renumber(self, user, path):
        """Its list of UIDs starts with a version, the UIDVALIDITY and the next UID."""
        uids = self.root / user.name / "Maildir" / f".{path.replace('/', '.')}" / "courierimapuiddb"
        version, uidvalidity, _ = uids.read_text().splitlines()[0].split()
        uids.write_text(f"{version} {int(uidvalidity) + 1000} 1\n")
