"""mbsync, between a test server and a Maildir."""


def mbsync_settings(user, near):
    """They end within the channel `all`."""
    server = user.server
    return f"""FSync no
IMAPStore far
Host localhost
Port {server.tls_port}
User {user.name}
Pass {user.password}
SSLType IMAPS
CertificateFile {server.certificates.ca_file}

MaildirStore near
Path {near}/
Inbox {near}/INBOX
SubFolders Verbatim

Channel all
Far :far:
Near :near:
Patterns *
Create Near
SyncState *
"""
