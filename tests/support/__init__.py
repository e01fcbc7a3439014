"""Real servers and other things that the tests share."""
