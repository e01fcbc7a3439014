"""Following the mailbox."""
