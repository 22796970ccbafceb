"""Finding an embedding model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import logging
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model.onnx"
_LAYOUT = f"{_TOKENIZER} and {_WEIGHTS}"


@dataclass(frozen=True)
class ModelFiles:
    name: str
    tokenizer: Path
    weights: Path

    def digest(self) -> str:
        """A name can come to stand for other weights."""
        digest = hashlib.sha256()
        for path in (self.tokenizer, self.weights):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()


def require_extra() -> None:
    if not (find_spec("onnxruntime") and find_spec("tokenizers")):
        raise Refusal(
            "Mapping chats needs the optional extra “adoption”. In Blindgrade’s folder, run "
            "`.tools/uv sync --frozen --inexact --no-dev --extra adoption` or, if you installed "
            "it with pip, `pip install '.[adoption]'`."
        )


def find_model(name: str = DEFAULT_MODEL) -> ModelFiles:
    """`name` is a folder, or OWNER/MODEL on the Hub, which is asked only for what is not here."""
    require_extra()
    folder = Path(name).expanduser()
    if folder.is_dir():
        weights = [one for one in (folder / _WEIGHTS, folder / "model.onnx") if one.is_file()]
        if not (weights and (folder / _TOKENIZER).is_file()):
            raise Refusal(f"The folder {folder} is no embedding model. It must hold {_LAYOUT}.")
        return ModelFiles(folder.resolve().name, folder / _TOKENIZER, weights[0])
    if name.count("/") != 1 or name.startswith(("/", ".", "~")):
        raise Refusal(
            f"There is no folder {quoted(name, most=200)}. Give a folder with {_LAYOUT}, "
            f"or a name on the Hugging Face Hub, such as {DEFAULT_MODEL}."
        )
    return ModelFiles(name, _from_hub(name, _TOKENIZER), _from_hub(name, _WEIGHTS))


def _from_hub(name: str, file: str) -> Path:
    # Slow to import, and a folder does not need them.
    from httpx2 import HTTPError  # noqa: PLC0415
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache  # noqa: PLC0415

    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.getLogger("huggingface_hub").propagate = False  # it prints its own warnings
    try:
        known = try_to_load_from_cache(name, file)
        return Path(known if isinstance(known, str) else hf_hub_download(name, file))
    except (OSError, ValueError, HTTPError) as error:
        raise Refusal(
            f"{file} of {quoted(name, most=200)} could not be fetched from the Hugging Face Hub "
            f"({type(error).__name__}). Check the name and the connection, or download {_LAYOUT} "
            "elsewhere and give their folder."
        ) from None
