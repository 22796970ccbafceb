"""Setting up a study's practice pairs."""
