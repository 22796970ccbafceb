"""Colours. They differ in lightness, and no chart tells things apart by hue alone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    paper: str
    ink: str
    muted: str
    grid: str
    strong: str
    soft: str
    warning: str


LIGHT = Palette("#ffffff", "#1b1b1b", "#565b63", "#dedcd6", "#1f5a96", "#a9c8e6", "#7d3c00")
DARK = Palette("#1e2227", "#e7e9ec", "#a3aab4", "#3a414a", "#82b6ea", "#3c6289", "#ecc46f")
"""For a dark page. Downloads are light."""
