"""Reviewing drafts in stages, until they are published.

Only `content` knows what a task holds. The stages go by a round's fingerprint and its occupation.
"""
