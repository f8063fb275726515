"""Every version of every raw record, why it is held, and what was ever published."""
