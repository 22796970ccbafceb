"""Calling models within a budget. It knows nothing of systems or origins, so blind code may use it.

A batch has items, such as runs. An item has conversations, each of which is a job with one model.
To add a kind of work, make its conversations with `batches.add_items`, and have its job's handler
call `conversing.converse`.
"""
