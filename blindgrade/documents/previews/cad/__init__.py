"""STEP models: a card of facts, with drawings of the model's edges."""

from blindgrade.documents.previews.cad.card import preview_step

__all__ = ["preview_step"]
