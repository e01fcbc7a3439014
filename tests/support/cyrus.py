"""A real Cyrus on loopback. It is unpacked, not installed, because its package conflicts with Dovecot's."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from support import quick
from support.proxy import Proxy
from support.server import PASSWORD, Certificates, User, free_port, is_listening, wait_until

PACKAGES = Path(sys.prefix) / "cyrus"
SETTINGS = """configdirectory: {root}/config
defaultpartition: default
partition-default: {root}/mail
sievedir: {root}/sieve
cyrus_user: {user}
servername: localhost
allowplaintext: yes
autocreate_quota: 0
altnamespace: no
unixhierarchysep: no
sasl_pwcheck_method: auxprop
sasl_auxprop_plugin: sasldb
sasl_sasldb_path: {root}/sasldb
"""
SERVICES = """START {{
  recover cmd="{programs}/ctl_cyrusdb -r -C {root}/imapd.conf"
}}
SERVICES {{
  imap cmd="{programs}/imapd -C {root}/imapd.conf" listen="127.0.0.1:{port}"
}}
"""


class Cyrus(ExitStack):
    prefix, separator = "INBOX.", "."

    def __enter__(self):
        quick.leave_out()
        packages = list(PACKAGES.glob("*.deb"))
        assert packages, "Cyrus has not been downloaded; tests/run does that"
        self.root = root = Path(tempfile.mkdtemp(prefix="cyrus-"))
        self.callback(shutil.rmtree, root, ignore_errors=True)
        for package in packages:
            subprocess.run(["dpkg", "-x", package, root], check=True)
        for directory in ("config/db", "config/socket", "config/proc", "config/lock", "mail", "sieve"):
            (root / directory).mkdir(parents=True)
        owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.plain_port, self.certificates, self._users = free_port(), Certificates(root), 0
        programs = root / "usr/lib/cyrus/bin"
        (root / "imapd.conf").write_text(SETTINGS.format(root=root, user=owner.pw_name))
        (root / "cyrus.conf").write_text(SERVICES.format(root=root, programs=programs, port=self.plain_port))
        subprocess.run(["chown", "-R", f"{owner.pw_uid}:{owner.pw_gid}", root], check=True)
        libraries = ":".join(map(str, root.glob("usr/lib/*")))
        self._as_owner = {
            "user": owner.pw_uid,
            "group": owner.pw_gid,
            "env": {"LD_LIBRARY_PATH": libraries},
            "cwd": root,
        }
        command = [programs / "master", "-C", root / "imapd.conf", "-M", root / "cyrus.conf", "-p", root / "pid"]
        master = subprocess.Popen(command, start_new_session=True, **self._as_owner)
        self.callback(master.wait)
        self.callback(os.killpg, master.pid, 9)
        wait_until(lambda: is_listening(self.plain_port), "Cyrus listens", 20)
        self.tls_port = self.enter_context(Proxy(self)).port
        return self

    def new_user(self):
        self._users += 1
        name = f"user{self._users}"
        command = [self.root / "usr/sbin/saslpasswd2", "-p", "-c", "-f", self.root / "sasldb", "-u", "localhost", name]
        subprocess.run(command, input=PASSWORD.encode(), check=True, **self._as_owner)
        return User(self, name, PASSWORD)

    def renumber(self, user, path):
        with user.client() as client:
            before = client.folder_status(user.box(path), ["UIDVALIDITY"])[b"UIDVALIDITY"]
        # A UIDVALIDITY is the second in which the folder was made.
        wait_until(lambda: time.time() > before + 1.02, "the next second")
        with user.holding(path) as (client, uids):
            client.create_folder(user.box("Scratch"))
            client.copy(uids, user.box("Scratch"))
            client.unselect_folder()
            client.delete_folder(user.box(path))
            client.rename_folder(user.box("Scratch"), user.box(path))
