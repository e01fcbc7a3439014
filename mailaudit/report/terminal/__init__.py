"""Results for a terminal. Mail goes in as Text, never as markup."""
