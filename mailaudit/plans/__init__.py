"""Plans to move mail: storing, editing, applying and undoing them, and their history."""
