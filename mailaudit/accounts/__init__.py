"""The accounts that a call is about: their settings, state, mailbox and folders."""
