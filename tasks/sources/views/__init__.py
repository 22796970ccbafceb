"""The pages under /sets/."""
