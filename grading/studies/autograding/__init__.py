"""The unblinded side of the automated grader: which system judges, and the administrator's page."""
