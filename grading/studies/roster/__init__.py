"""People as graders: inviting many, listing them, and erasing one."""
