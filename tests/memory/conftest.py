import pytest


class Notes:
    """One repository's memory, through the real service."""

    def __init__(self, brain, repo):
        self.brain, self.repo = brain, repo

    def call(self, tool, **arguments):
        return self.brain.call(tool, self.repo, **arguments)

    def say(self, text, **options):
        return self.call("remember", text=text, **options)["memory"]["id"]

    def recall(self, question, **options):
        return [m["id"] for m in self.call("recall", question=question, **options)["memories"]]

    def active(self):
        return {m["id"] for m in self.call("list_memories", limit=0)["memories"]}

    def get(self, memory_id):
        return self.call("explain_memory", id=memory_id)["memory"]


@pytest.fixture
def notes_in():
    return Notes


@pytest.fixture
def notes(brain, repo):
    return Notes(brain, repo)
