"""Finding mail by its words, sender, folder, date or likeness, and gathering it."""
