"""Running an open study: its progress, and what an administrator can do about it."""
