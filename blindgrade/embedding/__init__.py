"""Matching chats to statements of work by meaning. Only `encoder` needs the `adoption` extra."""
