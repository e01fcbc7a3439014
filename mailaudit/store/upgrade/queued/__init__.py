"""The part of an upgrade that needs the mailbox. The migrations queue it, and the next syncs work it off."""
