"""The small local model that turns a text into a vector of its meaning."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from repobrain.llm.model_files import TOKENIZER, WEIGHTS, model_folder
from repobrain.llm.telemetry import switch_off_telemetry
from repobrain.model.errors import RepoBrainError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

WIDTH = 384
_MOST_TOKENS = 128  # the length that the model was trained on
_MOST_CHARACTERS = 8 * _MOST_TOKENS

# A folder, with the times at which its files were written, so that a repair is noticed.
_Files = tuple[Path, tuple[int, ...]]

_loaded: dict[_Files, Embedder | RepoBrainError] = {}
_loading = threading.Lock()


class Embedder:
    """The loaded model. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        switch_off_telemetry()
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options)
        except Exception as error:  # both libraries raise plain ones
            raise RepoBrainError(
                f"The embedding model in {folder} cannot be read: {error}",
                "Run `repobrain embed`, or set REPOBRAIN_EMBEDDINGS=off.",
            ) from error
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length one for each text, so that a dot product is a cosine."""
        import numpy as np

        vectors = np.empty((len(texts), WIDTH), np.float32)
        # One at a time: the model is quantised by batch, so neighbours would change a vector.
        for row, text in enumerate(texts):
            clean = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
            ids = np.array([self._tokenizer.encode(clean).ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = self._session.run(None, inputs)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors


def embedder(*, wait: bool = True) -> Embedder | None:
    """The model, if it is on disk, sound and not switched off. This never fetches it.

    Without `wait`, None also while it loads, which the first such call starts.
    """
    loaded = _model(wait=wait)
    return loaded if isinstance(loaded, Embedder) else None


def model_damage() -> RepoBrainError | None:
    """Why `embedder` gave none, though the model's files are there."""
    loaded = _model(wait=False)
    return loaded if isinstance(loaded, RepoBrainError) else None


def _model(*, wait: bool) -> Embedder | RepoBrainError | None:
    folder = model_folder()
    if folder is None:
        return None
    files = folder, tuple((folder / name).stat().st_mtime_ns for name in (TOKENIZER, WEIGHTS))
    if files not in _loaded:
        load = _load if wait else _load_in_background
        load(files)
    return _loaded.get(files)


def _load(files: _Files) -> None:
    with _loading:
        if files not in _loaded:
            try:
                _loaded[files] = Embedder(files[0])
            except RepoBrainError as error:
                _loaded[files] = error


@cache
def _load_in_background(files: _Files) -> None:
    threading.Thread(target=_load, args=(files,), daemon=True).start()


@lru_cache(maxsize=8192)
def vector_of(text: str) -> Vectors:
    """That of a text which is compared often. The model must be there."""
    model = embedder()
    assert model
    vector: Vectors = model.embed([text])[0]
    return vector
