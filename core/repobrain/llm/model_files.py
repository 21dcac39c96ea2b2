"""Where the embedding model's files are, and fetching them from the Hugging Face hub."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path
from string import Template

from repobrain.llm.telemetry import switch_off_telemetry
from repobrain.model.errors import RepoBrainError
from repobrain.system.environment import current

SETTING = "REPOBRAIN_EMBEDDINGS"
MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_PATIENCE_SECONDS = 10
_SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


def is_off() -> bool:
    return _setting().lower() in ("off", "0", "false", "no")


def model_folder() -> Path | None:
    """None where the model is switched off or not there."""
    folder = Path(_setting()).expanduser() if _setting() else _snapshot()
    is_whole = not is_off() and all((folder / name).is_file() for name in _SHA256)
    return folder if is_whole else None


def fetch_model() -> Path:
    """The model's folder, after fetching what is missing, with a progress bar on a terminal."""
    if is_off():
        raise RepoBrainError(f"{SETTING} switches the embedding model off.", "Unset it.")
    if _setting():
        if folder := model_folder():
            return folder
        raise RepoBrainError(
            f"{SETTING} names {_setting()}, which lacks {WEIGHTS} or {TOKENIZER}.",
            f"Put those files of {MODEL} there, or unset it.",
        )
    for name, digest in _SHA256.items():
        if _digest(_snapshot() / name) != digest:
            _download(name, digest)
    return _snapshot()


def _download(name: str, digest: str) -> None:
    switch_off_telemetry()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    path = _snapshot() / name
    try:
        # Offline, this fails at once, where the download would try again for half a minute.
        address = hf_hub_url(MODEL, name, revision=_REVISION)
        get_hf_file_metadata(address, token=False, timeout=_PATIENCE_SECONDS)
        hf_hub_download(
            MODEL,
            name,
            revision=_REVISION,
            cache_dir=_hub_cache(),
            token=False,
            force_download=path.exists(),
        )
    except Exception as error:  # the hub's own, its HTTP client's or the disk's
        raise RepoBrainError(
            f"The embedding model ({MODEL}) could not be fetched: {_first_cause(error)}",
            f"Run `repobrain embed` when you are online, or name its folder in {SETTING}.",
        ) from error
    if _digest(path) != digest:
        shutil.rmtree(_snapshot())
        raise RepoBrainError(
            f"The hub sent another {name} than the pinned one, so it was deleted.",
            "Run `repobrain embed` again, and check any proxy or mirror.",
        )


def _first_cause(error: BaseException) -> str:
    return _first_cause(error.__cause__) if error.__cause__ else str(error).partition("\n")[0]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _setting() -> str:
    return current().get(SETTING, "").strip()


def _snapshot() -> Path:
    return _hub_cache() / f"models--{MODEL.replace('/', '--')}" / "snapshots" / _REVISION


def _hub_cache() -> Path:
    """As the hub's client finds it. That reads this process's variables, and not a caller's."""
    variables = current()
    cache = variables.get("XDG_CACHE_HOME") or Path(variables.get("HOME", "~"), ".cache")
    home = variables.get("HF_HOME") or Path(cache, "huggingface")
    hub = variables.get("HF_HUB_CACHE") or variables.get("HUGGINGFACE_HUB_CACHE")
    return Path(Template(str(hub or Path(home, "hub"))).safe_substitute(variables)).expanduser()
