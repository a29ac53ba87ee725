"""What the client sends, and to whom."""

import json

import jsonschema
import pytest
from support.assay import SHARED
from support.model import Model, Raw, call, finish
from support.shop import finding
from support.wire import ending, http_error, trail

SONNET = "anthropic/claude-sonnet-5.5"
COMMON = {"model", "stream", "store", "max_output_tokens", "instructions", "tools", "input"}
LOOK = call("shell", command=r"printf 'caf\351 \0 ok'")
THOUGHT = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [],
    "content": [{"type": "reasoning_text", "text": "Hmm."}],
    "signature": "sk-" + "a1" * 30,  # shaped like a secret, and still not to be touched
    "format": "anthropic-claude-v1",
}


def thinking(model, *parts):
    response = model.response(parts)
    return {**response, "output": [THOUGHT, *response["output"]]}


@pytest.mark.parametrize(
    ("dialect", "name", "members"),
    [
        ("openrouter", SONNET, {"reasoning", "include", "cache_control", "session_id", "provider"}),
        ("openai", "gpt-6-sol", {"include", "prompt_cache_key"}),
        ("openai", "gpt-4o", {"prompt_cache_key"}),
        ("local", SONNET, {"cache_control"}),
        ("local", "qwen3", set()),
    ],
)
def test_each_dialect_only_appends_and_returns_items_whole(assay, shop, model, dialect, name, members):
    first = thinking(model, {"text": "Looking."}, LOOK, LOOK)
    first["output"][1]["phase"] = "commentary"
    model.script(ending(first), [LOOK], [finish()])

    report = assay.review("--dialect", dialect, "--model", name, status=0)

    one, two, three = model.requests
    assert set(one) == COMMON | members
    assert (one["model"], one["stream"], one["store"], one["max_output_tokens"]) == (name, True, False, 16000)
    assert all(tool["strict"] is False for tool in one["tools"])
    for earlier, later in [(one, two), (two, three)]:
        assert {**later, "input": later["input"][: len(earlier["input"])]} == earlier
    added = two["input"][len(one["input"]) :]
    assert added[:4] == first["output"]
    assert [item["call_id"] for item in added[4:6]] == [item["call_id"] for item in first["output"][2:]]
    if dialect == "openrouter":
        assert one["reasoning"] == {"effort": "medium"}
        assert one["cache_control"] == {"type": "ephemeral"}
        assert one["provider"] == {"data_collection": "deny"}

    bodies = [event["body"] for event in trail(shop, report, "request")]
    assert [set(body) for body in bodies] == [set(one), {"input"}, {"input"}]
    assert [item for body in bodies for item in body["input"]] == three["input"]


@pytest.mark.parametrize(
    ("dialect", "name", "schema"),
    [
        ("openrouter", SONNET, "openrouter-request-strict"),
        ("openai", "gpt-6-sol", "openai-request"),
        ("local", "qwen3", "openrouter-request-strict"),
        ("local", "qwen3", "openai-request"),
    ],
)
def test_requests_pass_the_published_schemas(assay, shop, model, dialect, name, schema):
    path = SHARED / f"data/responses/schema/{schema}.schema.json"
    if not path.exists():
        pytest.skip(f"no schema at {path}")
    model.script(ending(thinking(model, LOOK)), [finding(), finish()])

    assay.review("--dialect", dialect, "--model", name, "--effort", "low", status=1)

    assert len(model.reviews) == 2 and len(model.challenges) == 1
    validator = jsonschema.Draft202012Validator(json.loads(path.read_text()))
    for request in model.requests:
        validator.validate(request)
        assert request["reasoning"] == {"effort": "low"}


def test_a_key_goes_only_to_its_own_host_and_never_through_a_proxy(assay, shop, model):
    proxy = Model()
    env = {"OPENROUTER_API_KEY": "router-key", "OPENAI_API_KEY": "openai-key"}
    env |= dict.fromkeys(["http_proxy", "ALL_PROXY"], proxy.url.removesuffix("/v1"))
    try:
        assay.review("--dialect", "openrouter", env=env, status=0)
        assay.review("--dialect", "openai", "--model", "gpt-6-sol", env=env, status=0)
        assay.review("--model", "qwen3", env={**env, "ASSAY_API_KEY": "own-key\n"}, status=0)
    finally:
        proxy.close()

    assert [headers["Authorization"] for headers in model.headers] == [None, None, "Bearer own-key"]
    assert model.headers[0]["User-Agent"].startswith("assay/")
    assert proxy.requests == []


def test_a_rejected_key_is_named_but_never_shown(assay, shop, model):
    model.script(http_error(401, "Incorrect key: opensesame"))

    done = assay("review", "--format", "json", env={"ASSAY_API_KEY": "opensesame"}, status=3)

    report = json.loads(done.stdout)
    assert "did not accept the key" in report["reason"] and "ASSAY_API_KEY" in report["reason"]
    everything = done.stdout + done.stderr + (shop.run_folder(report) / "events.jsonl").read_text()
    assert "opensesame" not in everything and "user_1234" not in everything
    assert len(model.requests) == 1


@pytest.mark.parametrize("suffix", ["/", "/responses"])
def test_the_base_url_is_forgiving_and_a_redirect_is_not_followed(assay, shop, model, suffix):
    paths = []

    def redirect(handler, _):
        paths.append(handler.path)
        handler.reply(307, b"", headers={"Location": f"{model.url}/moved"})

    model.script(Raw(redirect))

    report = assay.review("--base-url", model.url + suffix, status=3)

    assert paths == ["/v1/responses"] and len(model.requests) == 1
    assert f"{model.url}/moved" in report["reason"]


def test_a_small_context_is_neither_overrun_nor_compressed(assay, shop, model):
    model.pages["/v1/models"] = {"data": [{"id": "tiny", "context_length": 8192}]}

    assay.review("--dialect", "openrouter", "--model", "tiny", status=0)

    assert model.requests[0]["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert model.requests[0]["max_output_tokens"] < 8192


def test_the_default_model_is_refused_for_openai(assay, shop, model):
    assert "OpenAI does not serve" in assay("review", "--dialect", "openai", status=2).stderr
    assert model.requests == []


def test_rejected_reasoning_is_left_out_once(assay, shop, model):
    rejection = http_error(400, "Provider returned error", metadata={"raw": "Invalid `signature` in block"})
    model.script(ending(thinking(model, LOOK)), rejection, rejection)

    report = assay.review(status=3)

    _, rejected, retried = model.requests
    assert THOUGHT in rejected["input"]
    kept = [item for item in rejected["input"] if item != THOUGHT]
    assert retried["input"] == [{key: item[key] for key in item if key != "id"} for item in kept]
    assert "Invalid `signature`" in report["reason"]


def test_arguments_that_the_server_cannot_take_back_are_wrapped(assay, shop, model):
    broken = {"name": "shell", "arguments": '{"command":'}
    model.script([broken], http_error(500, "Failed to parse tool call arguments as JSON"))

    assay.review(status=0)

    sent = [item["arguments"] for request in model.requests for item in request["input"] if "name" in item]
    assert sent[0] == '{"command":' and json.loads(sent[1]) == {"malformed": '{"command":'}
