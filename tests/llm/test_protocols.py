"""Whole reviews over Chat Completions and Messages, and what the client gives up when a server refuses."""

import contextlib
import json
import shutil

import pytest
from support.model import Raw, call, finish
from support.protocols import ChatModel, MessagesModel
from support.shop import finding
from support.wire import EVENT_STREAM, ending, http_error, stream, trail

LOOK = call("shell", command="env")
KEYS = {
    "ASSAY_API_KEY": "own-7f3c91d2e8a64b05",
    "ANTHROPIC_API_KEY": "first-91d2e8a64b057f3c",
    "GEMINI_API_KEY": "second-e8a64b057f3c91d2",
}


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda kind: servers.enter_context(contextlib.closing(kind()))


@pytest.mark.parametrize(
    ("kind", "flags", "header", "members"),
    [
        (
            ChatModel,
            ["--dialect", "chat", "--key-header", "X-Gateway", "--price", "2,10", "--model", "mystery"],
            "X-Gateway",
            {"stream_options"},
        ),
        (
            MessagesModel,
            ["--dialect", "messages", "--model", "claude-sonnet-5-5"],
            "x-api-key",
            {"system", "cache_control", "thinking", "output_config"},
        ),
    ],
)
def test_a_review_is_made_shown_and_replayed(assay, shop, serve, kind, flags, header, members):
    model = serve(kind)
    shop.commit({"notes.txt": " and ".join(KEYS.values()) + "\n"})
    torn = Raw(lambda handler, _: handler.reply(200, model.stream([finish()])[:700], EVENT_STREAM))
    broken = {"name": "shell", "arguments": '{"command":'}
    model.script([{"text": "Looking."}, LOOK, broken], http_error(529), torn, [finding(), finish()])

    report = assay.review("--base-url", model.url, "--max-turns", 2, *flags, env=KEYS, status=1)

    assert report["status"] == "complete" and [each["verdict"] for each in report["findings"]] == [
        "confirmed"
    ]
    first, second, *retries = model.reviews
    assert retries == [second, second] and len(model.challenges) == 1
    assert set(first) == {"model", "stream", "max_tokens", "tools", "messages"} | members
    assert {**second, "messages": second["messages"][: len(first["messages"])]} == first
    assert "your last turn" in json.dumps(second["messages"][-1])
    for headers in model.headers:
        assert [name for name, value in headers.items() if KEYS["ASSAY_API_KEY"] in value] == [header]
        assert headers["anthropic-version"] == ("2023-06-01" if kind is MessagesModel else None)
    cached_price = 0.1 if kind is MessagesModel else 2
    costs = [event["cost"] for event in trail(shop, report, "reply")]
    assert costs == [pytest.approx((200 * 2 + 800 * cached_price + 100 * 10) / 1e6)] * 3
    assert [event["cost"] > 0 for event in trail(shop, report, "failure")] == [False, True]

    saved = shutil.copy(shop.run_folder(report) / "events.jsonl", shop.path.parent)
    told = json.dumps(model.requests) + (shop.run_folder(report) / "events.jsonl").read_text()
    assert "PATH=" in told and "_API_KEY=" not in told and not any(key in told for key in KEYS.values())
    shown = assay("show", "--events", status=0).stdout
    assert "1000 tokens in, 100 out" in shown and "Looking." in shown and "→ shell: env" in shown

    shutil.rmtree(shop.path / ".git/assay")
    replayed = assay.review("--replay", saved, "--base-url", model.url, *flags, status=1)
    assert (replayed["status"], replayed["usage"]["requests"], len(model.requests)) == ("complete", 3, 5)


def test_a_refusal_is_replayed_as_one(assay, shop, serve):
    model = serve(MessagesModel)
    model.script(
        stream({"type": "message_delta", "delta": {"stop_reason": "refusal"}}, {"type": "message_stop"})
    )
    report = assay.review("--base-url", f"{model.url}/messages", status=3)
    replayed = assay.review("--replay", shop.run_folder(report) / "events.jsonl", status=3)
    assert "refused" in report["reason"] and replayed["reason"] == report["reason"]


def test_vertex_has_the_model_in_its_address(assay, shop, serve):
    model = serve(MessagesModel)
    model.resource = "/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict"
    assay.review("--base-url", f"{model.url}/publishers/anthropic/models", env=KEYS, status=0)
    assert "model" not in model.requests[0] and model.requests[0]["anthropic_version"] == "vertex-2023-10-16"
    assert model.headers[0]["Authorization"] == f"Bearer {KEYS['ASSAY_API_KEY']}"


@pytest.mark.parametrize(
    ("kind", "refused"),
    [
        (ChatModel, {"cache_control": "", "stream_options": "", "max_tokens": "; use max_completion_tokens"}),
        (MessagesModel, {"thinking": " of the type adaptive"}),
    ],
)
def test_each_refused_member_costs_one_request(assay, shop, serve, kind, refused):
    model = serve(kind)
    strict = model.objection
    model.objection = lambda request: next(
        (f"unknown {name}{hint}" for name, hint in refused.items() if name in request), strict(request)
    )
    model.script([LOOK], [LOOK])
    assay.review("--base-url", model.url + model.resource, status=0)
    assert len(model.requests) == 3 + len(refused)


def test_refused_reasoning_and_order_are_remembered(assay, shop, model):
    def objection(request):
        kinds = [item["type"] for item in request["input"]]
        if kinds[-2:] == ["function_call_output", "message"]:
            return "Unexpected role 'user' after role 'tool'"
        return "Invalid signature" if "reasoning" in kinds else None

    def thinks():
        response = model.response([LOOK])
        return ending(response, output=[{"type": "reasoning", "signature": "s"}, *response["output"]])

    model.objection = objection
    model.script(thinks(), thinks(), thinks())
    assay.review("--max-turns", 4, status=0)
    assert len(model.requests) == 4 + 2 and "your last turn" in model.answers()[-1]

    model.requests.clear()
    model.script([LOOK])
    assay.review("--max-turns", 2, "--model", "devstral-2", status=0)
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("words", "most", "status", "refusals"),
    [
        ("This model's maximum context length is 12000 tokens. However, you requested more", 11000, 0, 1),
        ("max_output_tokens is too large", 4096, 0, 2),
        ("This model's maximum context length is 512 tokens", 0, 3, 2),
    ],
)
def test_a_limit_that_does_not_fit_is_lowered(assay, shop, model, words, most, status, refusals):
    model.objection = lambda request: words if request["max_output_tokens"] > most else None
    model.script([LOOK])
    report = assay.review(status=status)
    assert len(trail(shop, report, "failure")) == refusals
    assert status == 0 or "larger context" in report["reason"]


def test_a_repeated_call_id_is_made_unique(assay, shop, model):
    turn = ending(model.response([LOOK]))
    model.script(turn, turn)
    assay.review(status=0)
    one, one_answered, two, two_answered = (
        i["call_id"] for i in model.requests[-1]["input"] if "call_id" in i
    )
    assert one == one_answered != two == two_answered
