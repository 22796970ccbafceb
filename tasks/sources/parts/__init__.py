"""Splitting a set into a public and a private part."""
