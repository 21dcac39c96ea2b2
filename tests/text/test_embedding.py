import os
import subprocess
import sys

import pytest

from repobrain.llm.embedding import WIDTH, embedder
from repobrain.llm.model_files import WEIGHTS, fetch_model
from repobrain.model.errors import RepoBrainError


def test_texts_of_one_meaning_lie_close(meaning):
    texts = ["the process uses too much RAM", "memory usage limit exceeded", "parse a date"]
    ram, memory, date = embedder().embed(texts)
    assert ram @ memory > 0.4 > ram @ date


def test_a_vector_depends_on_its_text_alone(meaning):
    alone, among = embedder().embed(["retry"]), embedder().embed(["x " * 5000, "retry", "\ud800"])
    assert among.shape == (3, WIDTH)
    assert (alone[0] == among[1]).all()


def test_switched_off_there_is_no_model():
    assert embedder() is None


def test_a_folder_without_the_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("REPOBRAIN_EMBEDDINGS", str(tmp_path))
    assert embedder() is None
    with pytest.raises(RepoBrainError, match=f"lacks {WEIGHTS}"):
        fetch_model()


def test_loading_the_model_stores_no_device_id(model_folder, tmp_path):
    # onnxruntime keeps quiet where it takes itself to be in CI.
    environment = {"HOME": str(tmp_path), "REPOBRAIN_EMBEDDINGS": str(model_folder)}
    environment["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
    script = """
import os, sys
from repobrain.llm.embedding import embedder

def before_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"

assert "onnxruntime" not in sys.modules
sys.addaudithook(before_import)
assert embedder().embed(["a text"]).any()
"""
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
