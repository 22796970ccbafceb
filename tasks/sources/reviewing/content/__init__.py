"""All that review knows of what a task holds: its parts, its changes, and its screening."""
