"""Finding an embedding model's files, in a folder or on the Hugging Face Hub."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted

DEFAULT_MODEL = "hf://Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
"""The commit that docs/adoption.md measures."""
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


def find_model(
    address: str = DEFAULT_MODEL, *, say: Callable[[str], object] = lambda _: None
) -> ModelFiles:
    """Only an hf:// address goes to the Hub, so a mistyped folder's name never does."""
    require_extra()
    if address.startswith("hf://"):
        name, _, revision = address.removeprefix("hf://").rstrip("/").partition("@")
        tokenizer, weights = (_from_hub(name, revision, one, say) for one in (_TOKENIZER, _WEIGHTS))
        return ModelFiles(name, tokenizer, weights)
    folder = Path(address).expanduser()
    if not folder.is_dir():
        raise Refusal(
            f"There is no folder {quoted(address, most=200)}. Give a folder with {_LAYOUT}, "
            "or hf://OWNER/MODEL for the Hugging Face Hub."
        )
    found = [one for one in (folder / _WEIGHTS, folder / "model.onnx") if one.is_file()]
    if not (found and (folder / _TOKENIZER).is_file()):
        raise Refusal(f"The folder {folder} is no embedding model. It must hold {_LAYOUT}.")
    return ModelFiles(folder.resolve().name, folder / _TOKENIZER, found[0])


def _from_hub(name: str, revision: str, file: str, say: Callable[[str], object]) -> Path:
    # Slow to import, and a folder does not need them.
    from httpx2 import HTTPError  # noqa: PLC0415
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache  # noqa: PLC0415

    from blindgrade import hub  # noqa: PLC0415

    try:
        known = try_to_load_from_cache(name, file, revision=revision or None)
        if isinstance(known, str):
            return Path(known)
        say(f"Downloading {file} of {name} from {hub.host()}…")
        return Path(hf_hub_download(name, file, revision=revision or None))
    except errors.HFValidationError:
        cause = f"{quoted(f'hf://{name}', most=200)} is not like hf://OWNER/MODEL."
    except errors.RemoteEntryNotFoundError:
        cause = f"The model {name} has no {file}."
    except (OSError, ValueError, HTTPError) as error:
        # The library wraps most faults in "not in the cache".
        fault = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
        if isinstance(fault, errors.HfHubHTTPError):
            cause = hub.cause_of(fault, "model", name, revision=revision)
        elif isinstance(fault, errors.OfflineModeIsEnabled):
            cause = "HF_HUB_OFFLINE forbids downloads."
        else:
            why = getattr(fault, "strerror", None) or type(fault).__name__
            cause = f"{file} of {name} could not be fetched from {hub.host()} ({why})."
    raise Refusal(f"{cause} --embedding-model also takes a folder with {_LAYOUT}.")
