"""How good the model is on one mailbox."""
