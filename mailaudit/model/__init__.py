"""The mail model. It is pure: arrays and dataclasses in and out, with no network, SQL or clock."""
