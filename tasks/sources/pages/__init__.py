"""The administrator's pages for systems, batches and runs. None of them loads a model library."""
