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
