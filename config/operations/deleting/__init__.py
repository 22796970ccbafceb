"""Deleting a whole study or set: its rows in one transaction, and then its files in a job."""
