"""A real Dovecot on loopback."""

import base64
import grp
import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import quick
from support.server import PASSWORD, Certificates, User, free_port, is_listening, wait_until

CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
disable_plaintext_auth = no
auth_mechanisms = plain login xoauth2
auth_failure_delay = 0
first_valid_uid = 1
mail_fsync = never
mail_max_userip_connections = 100
mailbox_idle_check_interval = 1 secs
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
mail_location = maildir:{root}/mail/%u:LAYOUT={layout}
namespace inbox {{
  inbox = yes
  separator = {separator}
  prefix = {prefix}
  mailbox Papierstapel {{
    special_use = \\Trash
  }}
}}
passdb {{
  driver = passwd-file
  mechanisms = plain login
  args = {root}/users/%u
}}
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {root}/oauth2.conf
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={root}/mail/%u allow_all_users=yes
}}
protocol lda {{
  mail_plugins = sieve
  postmaster_address = postmaster@localhost
}}
plugin {{
  sieve = file:{root}/sieve/%u.sieve
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
# Processes are used again, since starting them costs more than most sessions do.
service imap {{
  service_count = 0
  process_limit = 200
}}
service imap-login {{
  service_count = 0
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
TOKEN_KEY = b"what the imitated provider signs tokens with"
_names = itertools.count(1)


class Dovecot:
    def __init__(self, prefix="", capabilities="", rights=False):
        quick.leave_out()
        self.prefix, self.separator = prefix, "." if prefix else "/"
        # Not under pytest's directory, which the server's users cannot enter.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.root.chmod(0o755)
        self.plain_port, self.tls_port = free_port(), free_port()
        self.certificates = Certificates(self.root)
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        (self.root / "users").mkdir()
        (self.root / "mail").mkdir()
        (self.root / "sieve").mkdir()
        self.own(self.root / "mail")
        layout = "maildir++" if prefix else "fs"
        config = CONFIG.format(**vars(self), layout=layout, uid=self._owner.pw_uid, gid=self._owner.pw_gid)
        if capabilities:
            config += f"imap_capability = {capabilities}\n"
        if rights:
            config += "mail_plugins = acl\nplugin {\n  acl = vfile\n  acl_defaults_from_inbox = no\n}\n"
            config += "protocol imap {\n  mail_plugins = acl imap_acl\n}\n"
        if os.geteuid() != 0:
            config += f"default_internal_user = {self._owner.pw_name}\ndefault_login_user = {self._owner.pw_name}\n"
            config += f"default_internal_group = {grp.getgrgid(self._owner.pw_gid).gr_name}\n"
        (self.root / "keys/default/HS256").mkdir(parents=True)
        (self.root / "keys/default/HS256/default").write_bytes(base64.b64encode(TOKEN_KEY))
        (self.root / "oauth2.conf").write_text(
            f"introspection_mode = local\nusername_attribute = sub\n"
            f"local_validation_key_dict = fs:posix:prefix={self.root}/keys/\n"
        )
        (self.root / "dovecot.conf").write_text(config)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *failure):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self):
        program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "Dovecot is not installed; tests/run installs it"
        self._process = subprocess.Popen([program, "-F", "-c", self.root / "dovecot.conf"], start_new_session=True)
        wait_until(lambda: is_listening(self.tls_port), "Dovecot listens")

    def stop(self):
        # The whole group, or open sessions would live on.
        os.killpg(self._process.pid, 9)
        self._process.wait()
        (self.root / "run/master.pid").unlink(missing_ok=True)
        wait_until(lambda: not is_listening(self.tls_port), "Dovecot has stopped")

    def own(self, top):
        for path in (top, *top.rglob("*")):
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)

    def new_user(self, password=PASSWORD):
        name = f"user{next(_names)}"
        (self.root / "users" / name).write_text(f"{name}:{{PLAIN}}{password}\n")
        return User(self, name, password)

    def home(self, user):
        return self.root / "mail" / user.name

    def set_sieve(self, user, script):
        for old in (self.root / "sieve").glob(f"{user.name}.*"):
            old.unlink()
        (self.root / "sieve" / f"{user.name}.sieve").write_bytes(script.encode())
        self.own(self.root / "sieve")

    def deliver(self, user, *messages):
        """Through the user's Sieve script."""
        command = ["/usr/lib/dovecot/dovecot-lda", "-c", self.root / "dovecot.conf", "-d", user.name]
        for message in messages:
            subprocess.run(command, input=message, check=True)

    def allow(self, user, path, rights):
        """Needs rights=True. In Dovecot's letters, t marks as deleted and e expunges."""
        (self.home(user) / path / "dovecot-acl").write_text(f"owner {rights}\n")

    def renumber(self, user, path):
        """A new UIDVALIDITY and new UIDs, as after a restore from backup."""
        folder = self.home(user) / ("" if path == "INBOX" else f".{path.replace('/', '.')}" if self.prefix else path)
        with user.client() as client:
            before = client.folder_status(user.box(path), ["UIDVALIDITY"])[b"UIDVALIDITY"]
        for file in [*folder.glob("dovecot.index*"), *self.home(user).glob("dovecot.list.index*")]:
            file.unlink()
        (folder / "dovecot-uidlist").write_text(f"3 V{before + 1000} N1\n")
        self.own(folder)
