"""The options of `import chats`, apart from its work, which needs libraries that load slowly."""

from argparse import ArgumentParser
from pathlib import Path

from blindgrade.embedding.model_files import DEFAULT_MODEL
from config.management.cap_options import add_cap_options


def add_chat_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE", type=Path, help="JSONL, which may be gzipped")
    parser.add_argument("--name", required=True, help="for the log; give it again to go on")
    parser.add_argument("--field", default="", help="the field with the chat, if it is unusual")
    parser.add_argument(
        "--embedding-model",
        metavar="ADDRESS",
        default=DEFAULT_MODEL,
        help=f"a folder, or hf://OWNER/MODEL[@COMMIT] (default: {DEFAULT_MODEL.partition('@')[0]})",
    )
    parser.add_argument(
        "--any-language", action="store_true", help="for a model that reads more than English"
    )
    parser.add_argument("--threads", metavar="N", type=int, default=0, help="default: every core")
    filters = parser.add_mutually_exclusive_group()
    filters.add_argument("--all-work", action="store_true", help="take every chat for work")
    filters.add_argument(
        "--system",
        metavar="NAME",
        help="have this model pick out the work and its tasks; the chats go to its provider",
    )
    add_cap_options(parser, each="request")
    parser.add_argument("--yes", action="store_true", help="do not ask before sending chats")
    parser.add_argument(
        "--dry-run", action="store_true", help="only read the file, and say what it has"
    )
