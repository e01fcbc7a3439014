"""IMAP servers, through imapclient."""
