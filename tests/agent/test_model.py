"""`ask` with a scripted model."""

import json

import pytest

from tests.support.model_server import KEY, ScriptedModel, calls, fails, says
from tests.support.shop import build_shop

QUESTION = "why does charge look like this?"
LOOKS = calls("history", target="charge")
TRUE = "Bob Stone guarded `charge` in PR #7, which fixed issue #5."
CUT_OFF = 200, {"choices": [{"message": {"content": "Bob Stone"}, "finish_reason": "length"}]}


@pytest.fixture
def shop(tmp_path, ingest):
    built = build_shop(tmp_path / "shop")
    ingest(built)
    return built


@pytest.fixture
def ask(brain, shop):
    def run(*script, question=QUESTION, **arguments):
        with ScriptedModel(*script) as model:
            model.events = []
            client = brain.client(shop, settings=model.settings)
            found = client.call("ask", {"question": question, **arguments}, model.events.append)
        return found, model

    return run


def memories(brain, shop):
    return brain.call("list_memories", shop)["memories"]


def test_the_model_chooses_tools_and_the_graph_gives_the_facts(ask):
    found, model = ask(LOOKS, calls("experts", target="charge"), says(TRUE))
    assert (found["answer"], found["unverified"]) == (TRUE, [])
    assert [c["kind"] for c in found["citations"]] == ["person", "function", "pr", "issue"]
    assert [node["label"] for node in found["paths"][0]["nodes"]] == [
        "Bob Stone",
        "PR #7",
        "charge",
    ]
    assert [event["type"] for event in model.events] == ["tool_call", "tool_result"] * 2 + [
        "answer"
    ]
    assert "card check" in model.told()[0]
    assert sum(len(json.dumps(request)) for request in model.requests) / 3.5 < 8000


def test_what_no_tool_returned_is_marked_and_never_remembered(ask, brain, shop):
    text = (
        "Grace Hopper changed `charge` in PR #99 and commit 1234abc, with refund_all(). "
        "PR #5 and `Card.void` matter too; ask Zed or @nobody. See `total`."
    )
    found, model = ask(LOOKS, calls("remember", text="PR #99 rewrote `charge`."), says(text))
    invented = [
        "Grace Hopper",
        "PR #99",
        "1234abc",
        "refund_all",
        "PR #5",
        "Card.void",
        "Zed",
        "@nobody",
        "total",
    ]
    assert found["unverified"] == invented
    assert found["answer"].count("[unverified]") == len(invented)
    assert ("not saved" in model.told()[1], memories(brain, shop)) == (True, [])


def test_a_query_cannot_vouch_for_its_own_words(ask):
    found, _ = ask(calls("cypher", query="RETURN 'PR #99' AS pr"), says("It was PR #99."))
    assert found["unverified"] == ["PR #99"]


def test_lessons_are_derived_distilled_once_and_replace_nobodys_word(ask, brain, shop):
    for text in (TRUE, "PR #7 is where `charge` got its guard."):
        ask(LOOKS, says(text))
    assert [(m["text"], m["derived"]) for m in memories(brain, shop)] == [(TRUE, True)]
    brain.call("remember", shop, text="`charge` uses the gateway.")
    found, _ = ask(
        LOOKS, calls("remember", text="`charge` no longer uses the gateway."), says(TRUE)
    )
    assert (len(found["learned"]), len(memories(brain, shop))) == (1, 3)


def test_a_follow_up_carries_the_conversation(ask):
    ask(LOOKS, says(TRUE), session="s")
    found, model = ask(says("Bob Stone wrote PR #7."), question="who wrote that?", session="s")
    assert [message["content"] for message in model.requests[0]["messages"][1:3]] == [
        QUESTION,
        TRUE,
    ]
    assert (found["answer"], found["unverified"]) == ("Bob Stone wrote PR #7.", [])


def test_it_neither_writes_nor_reads_outside_tracked_files(ask, shop, tmp_path):
    (tmp_path / "outside.txt").write_text("top secret")
    shop.write({".env": "top secret"})
    attempts = [calls("source", target=name) for name in (".env", "../outside.txt")]
    attempts += [calls("cypher", query="MATCH (n) DETACH DELETE n"), calls("forget", id="x")]
    _, model = ask(*attempts, calls("source", target="charge"), says("Done."))
    assert [told.startswith("Error") for told in model.told()] == [True] * 4 + [False]
    assert "top secret" not in json.dumps(model.requests)


@pytest.mark.parametrize(
    "stumble",
    [
        fails(429, "rate_limit_exceeded", retry_after="0"),
        fails(400, "tool_use_failed"),
        fails(413, "rate_limit_exceeded"),
        fails(400, "unsupported_parameter", "Use max_completion_tokens"),
        calls("history", raw="{not json"),
        calls("history", function="charge"),
    ],
)
def test_it_recovers_where_it_can(ask, stumble):
    found, _ = ask(stumble, LOOKS, says(TRUE))
    assert (found["answer"], found["notices"]) == (TRUE, [])


@pytest.mark.parametrize(
    ("always", "why"),
    [
        (fails(404, "model_not_found"), "no model scripted"),
        (fails(401, "invalid_api_key", f"Bad key {KEY}"), "refused the key"),
        (fails(413, "too_large"), "too large"),
        (fails(429, "insufficient_quota"), "quota"),
        (LOOKS, "kept calling tools"),
        (CUT_OFF, "did not finish"),
        ((400, [{"error": {"message": "Bad turn."}}]), "(HTTP 400: Bad turn.)"),
        ((200, {"choices": []}), "not reply with a chat completion"),
        (says("It is because of the moon."), "did not consult the graph"),
    ],
)
def test_otherwise_the_rules_answer_and_it_says_why(ask, always, why):
    found, model = ask(always)
    assert "PR #7" in found["answer"] and why in found["notices"][0]
    assert len(model.requests) < 8 and KEY not in json.dumps(found)


def test_the_command_shows_each_call_and_survives_a_dead_endpoint(brain, shop):
    with ScriptedModel(LOOKS, says(TRUE)) as model:
        done = brain.run("ask", QUESTION, cwd=shop, env=model.environment)
        assert "· history charge" in done.stderr and done.stdout.startswith(TRUE)
        brain.run("ask", QUESTION, "--no-llm", cwd=shop, env=model.environment)
        assert len(model.requests) == 2
    done = brain.run("ask", QUESTION, cwd=shop, env=model.environment)
    assert "did not answer" in done.stderr and "PR #7" in done.stdout


def looks_then_answers(request):
    return says(TRUE) if request["messages"][-1]["role"] == "tool" else LOOKS


def reasons_at_length(request):
    return CUT_OFF if request["max_tokens"] < 1500 else looks_then_answers(request)


def takes_tools_only_without_reasoning(request):
    if "max_tokens" in request:
        return fails(400, "unsupported_parameter", "Use 'max_completion_tokens' instead.")
    if request.get("reasoning_effort") != "none":
        return fails(400, None, "For tools, use /v1/responses or set reasoning_effort to 'none'.")
    return looks_then_answers(request)


def signs_its_calls(request):
    signature = {"google": {"thought_signature": "c2ln"}}
    made = [call for message in request["messages"] for call in message.get("tool_calls", ())]
    if not made:
        status, body = calls("history", target="charge")
        body["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature
        return status, body
    return says(TRUE) if made[0].get("extra_content") == signature else fails(400, "no_signature")


def fails_without_tools(request):
    if "tools" not in request:
        return fails(400, "tool_use_failed", "Tool choice is none, but model called a tool")
    return says(TRUE) if "Answer now" in request["messages"][-1]["content"] else LOOKS


@pytest.mark.parametrize(
    "provider",
    [reasons_at_length, takes_tools_only_without_reasoning, signs_its_calls, fails_without_tools],
)
def test_it_keeps_to_each_providers_rules(ask, provider):
    found, model = ask(provider)
    assert (found["answer"], found["notices"]) == (TRUE, [])
    assert len(model.requests) <= 4


def test_a_model_that_needs_the_responses_api_gets_it(ask):
    call = {"type": "function_call", "call_id": "c", "name": "history"}
    call["arguments"] = '{"target": "charge"}'
    answer = {"type": "message", "content": [{"type": "output_text", "text": TRUE}]}
    found, model = ask(
        fails(404, None, "This model is only supported in v1/responses."),
        (200, {"output": [], "incomplete_details": {"reason": "max_output_tokens"}}),
        (200, {"output": [{"type": "reasoning"}, call]}),
        (200, {"output": [answer]}),
    )
    assert (found["answer"], found["notices"]) == (TRUE, [])
    assert model.paths == ["/v1/chat/completions", *["/v1/responses"] * 3]
    last = model.requests[-1]
    assert (last["store"], last["tools"][0]["name"], last["input"][-2]) == (False, "context", call)
    assert last["input"][-1]["call_id"] == "c" and "card check" in last["input"][-1]["output"]


def test_an_answer_to_a_prompt_that_ollama_cut_is_not_used(ask, shop):
    def ollama(request):
        sent, told = len(json.dumps(request)) // 3, len(request["messages"]) // 2 - 1
        _, body = LOOKS if not told else calls("source", target=f"notes{told}.txt")
        if told == 5:
            _, body = says(TRUE if sent < 4096 else "What was the question?")
        usage = {"prompt_tokens": min(sent, 4096)}
        return 200, body | {"system_fingerprint": "fp_ollama", "usage": usage}

    shop.commit({f"notes{n}.txt": ("a long note " * 8 + "\n") * 60 for n in range(5)})
    found, model = ask(ollama)
    assert max(len(json.dumps(request)) for request in model.requests) > 4096 * 3.5
    assert (found["answer"], found["notices"]) == (TRUE, [])


def test_no_call_is_dropped_in_silence(ask):
    status, reply = calls("source", target="charge")
    [call] = (message := reply["choices"][0]["message"])["tool_calls"]
    targets = (json.dumps({"target": f"shop/billing.py:{n}"}) for n in range(1, 11))
    message["tool_calls"] = [
        call | {"id": str(at), "function": {"name": "source", "arguments": target}}
        for at, target in enumerate(targets)
    ]
    _, model = ask((status, reply), says("Done."))
    assert ["not run" in told for told in model.told()] == [False] * 8 + [True] * 2


@pytest.mark.parametrize(
    "lesson", ["`charge` passed it on as a default.", "This is why PR #7 guards `charge`."]
)
def test_a_lesson_must_be_understood_alone(ask, brain, shop, lesson):
    _, model = ask(LOOKS, calls("remember", text=lesson), says("Done."))
    assert "understood alone" in model.told()[-1] and not memories(brain, shop)


def test_an_issue_that_the_source_links_to_is_supported(ask, shop):
    shop.commit({"note.py": "# See https://example.com/acme/shop/issues/4711\nx = 1\n"})
    found, _ = ask(calls("source", target="note.py"), says("It works around issue #4711."))
    assert found["unverified"] == []
