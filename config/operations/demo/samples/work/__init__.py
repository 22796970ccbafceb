"""One module per sample task. No look belongs to one system, or it would give that system away."""
