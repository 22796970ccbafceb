"""Blind: a model in the grader's place. It knows configurations, and never systems or origins."""
