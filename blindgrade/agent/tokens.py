"""Guessing tokens from length, for any tokenizer. The server's own count replaces a guess."""

BYTES_PER_TOKEN = 3
PICTURE_TOKENS = 2000


def tokens_in(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)
