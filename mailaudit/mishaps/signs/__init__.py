"""The signs of each kind of mishap. They are pure: no network, SQL or clock."""
