"""How far automated judges can be trusted: their verdicts set beside the experts', never pooled."""
