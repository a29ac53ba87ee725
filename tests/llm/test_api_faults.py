"""A server that fails is retried where that may help, and never reads as a clean review."""

import signal
import threading

import pytest
from support.model import Raw, call, finish
from support.network import DEAD_URL
from support.wire import CREATED, DELTA, EVENT_STREAM, ending, endless, events, http_error, stream, trail


def incomplete(assay, *arguments, **options):
    report = assay.review(*arguments, status=3, **options)
    assert report["status"] == "incomplete"
    return report["reason"]


def test_passing_faults_are_retried_with_the_same_request(assay, shop, model):
    unrun = model.response([call("shell", command="echo never")])["output"][0]
    torn = {"Content-Length": 9999}
    model.script(
        http_error(429),
        Raw(lambda handler, _: handler.reply(502, b"<html>Bad gateway</html>", "text/html")),
        stream(CREATED, {"type": "response.output_item.done", "output_index": 0, "item": unrun}),
        stream({"error": {"code": 502, "message": "upstream"}}),
        [call("shell", command="true")],
        Raw(lambda handler, _: None),
        Raw(lambda handler, _: handler.reply(200, events(CREATED), EVENT_STREAM, torn)),
        ending(model.response([finish()]), status="failed", error={"code": "server_error", "message": "x"}),
        Raw(lambda handler, _: handler.reply(200, model.response([finish()]))),
    )

    report = assay.review(status=0)

    assert model.requests == [model.requests[0]] * 5 + [model.requests[5]] * 4
    assert len(model.answers()) == 1
    assert report["usage"]["requests"] == 9
    failures = trail(shop, report, "failure")
    assert [event["http_status"] for event in failures] == [429, 502, 200, 200, 0, 200, 200]
    assert [event["cost"] > 0 for event in failures] == [False, False, True, False, False, True, True]
    assert report["usage"]["cost_usd"] == pytest.approx(sum(event["cost"] for event in failures) + 0.002)
    assert report["usage"]["cost_estimated"]


@pytest.mark.parametrize(
    ("turn", "attempts", "reason"),
    [
        (http_error(503, "overloaded"), 5, "after 5 attempts"),
        (stream(CREATED, DELTA), 5, "the stream ended before"),
        (Raw(lambda handler, _: handler.reply(200, b"<html>Sign in</html>")), 3, "--base-url"),
        (http_error(402), 1, "add credit"),
        (http_error(404), 1, "check --model"),
        (http_error(400, type="exceed_context_size_error"), 1, "too long"),
        (http_error(429, code="insufficient_quota"), 1, "add credit"),
        (http_error(429, headers={"Retry-After": 3600}), 1, "a wait of 3600 s"),
        (stream({"type": "error", "code": "cyber_policy", "message": "blocked"}), 1, "refused"),
    ],
)
def test_a_lasting_fault_is_named(assay, shop, model, turn, attempts, reason):
    model.script(*[turn] * 9)

    assert reason in incomplete(assay)
    assert len(model.requests) == attempts


def test_retry_after_is_obeyed_but_not_past_the_deadline(assay, shop, model):
    model.script(http_error(429, headers={"Retry-After": 1}), http_error(503, headers={"Retry-After": 110}))

    report = assay.review("--deadline", 100, status=3)

    assert "would pass the deadline" in report["reason"]
    _, failure, retry, _ = trail(shop, report, "request", "failure")
    assert retry["seconds"] - failure["seconds"] >= 0.99  # a busy machine can only lengthen it


def test_a_dead_server_is_given_up(assay, shop):
    reason = incomplete(assay, "--base-url", f"{DEAD_URL}/v1")

    assert "after 3 attempts, cannot reach" in reason


@pytest.mark.parametrize(
    ("chunk", "limit", "reason"),
    [
        (b"", "ASSAY_STALL_SECONDS", "stalled"),
        (b": OPENROUTER PROCESSING\n\n", "ASSAY_STALL_SECONDS", "stalled"),
        (events(DELTA), "ASSAY_REQUEST_SECONDS", "did not finish"),
    ],
    ids=["silence", "keep-alives", "drip"],
)
def test_a_stream_that_never_ends_is_ended(assay, shop, model, chunk, limit, reason):
    model.script(*[endless(model, chunk)] * 3)

    told = incomplete(assay, env={limit: "0.5"})

    assert "after 2 attempts" in told and reason in told and limit in told


def test_a_flood_is_refused(assay, shop, model):
    model.script(endless(model, b"x" * 2**20, pause=0))

    assert "larger than the limit" in incomplete(assay)


def test_an_interrupt_ends_a_request(assay, shop, model):
    asked = threading.Event()
    model.script(Raw(lambda *_: (asked.set(), model.closing.wait())))

    process = assay.start("review")
    assert asked.wait(120)
    process.send_signal(signal.SIGINT)
    output = "".join(process.communicate(timeout=120))

    assert process.returncode != 0 and "interrupted" in output
    assert len(model.requests) == 1


def test_a_refusal_is_not_a_clean_review(assay, shop, model):
    response = model.response([{"text": ""}, finish()])
    response["output"][0]["content"] = [{"type": "refusal", "refusal": "I cannot help."}]
    model.script(ending(response))

    assert "I cannot help." in incomplete(assay)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "changes",
    [
        {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
        {"usage": {"input_tokens": 10, "output_tokens": 16000}},  # how llama.cpp and Ollama say it
    ],
)
def test_a_reply_that_was_cut_off_is_neither_run_nor_kept(assay, shop, model, changes):
    model.script(ending(model.response([finish()]), **changes))

    assay.review(status=0)

    assert {item.get("role") for item in model.requests[1]["input"]} == {"user"}
