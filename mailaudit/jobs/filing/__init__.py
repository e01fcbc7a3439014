"""Filing mail in bulk: sorting a heap when asked, and new mail if that is switched on."""
