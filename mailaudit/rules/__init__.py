"""The owner's rules and the proposed ones: making, listing and dropping them, and a server's filter for them."""
