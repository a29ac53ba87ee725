"""Cost is as billed, else an estimate, else unknown; and the cap holds."""

import json

import pytest
from support.model import Raw, call, finish
from support.shop import finding
from support.wire import CREATED, DELTA, ending, stream

LOOK = [call("shell", command="true")]
UNENFORCED = "could not be enforced"


@pytest.mark.parametrize(
    ("name", "bill", "cost", "estimated"),
    [
        ("anthropic/claude-sonnet-5.5", 8.5e-6, 1.7e-5, False),
        ("anthropic/claude-sonnet-5.5", None, 0.006, True),
        ("listed/model", None, 0.008, True),
        ("mystery", 0.004, 0.008, False),
        ("mystery", None, None, False),
    ],
)
def test_where_the_cost_comes_from(assay, shop, model, name, bill, cost, estimated):
    pricing = {"prompt": "0.000003", "completion": "0.00001"}
    entry = {"id": "listed/model", "pricing": pricing, "top_provider": {"max_completion_tokens": 4096}}
    model.pages["/v1/models"] = {"data": [entry]}
    model.cost = bill
    model.script(LOOK)

    done = assay("review", "--format", "json", "--dialect", "openrouter", "--model", name, status=0)

    usage = json.loads(done.stdout)["usage"]
    assert (usage["requests"], usage["input_tokens"], usage["output_tokens"]) == (2, 2000, 200)
    assert (usage["cost_usd"], usage["cost_estimated"]) == (pytest.approx(cost), estimated)
    assert done.stdout.count(UNENFORCED) == (cost is None)
    assert model.requests[0]["max_output_tokens"] == (4096 if name == "listed/model" else 16000)


@pytest.mark.parametrize(
    ("price", "status", "cost"), [([], 3, None), (["--price", "0.1,1"], 3, 0.03), (["--price", "0,0"], 0, 0)]
)
def test_the_cap_holds_where_no_cost_is_reported(assay, shop, model, price, status, cost):
    model.cost = None
    model.script(*[ending(model.response(LOOK), usage={"input_tokens": 300000}) for _ in range(3)])

    report = assay.review("--model", "mystery", "--max-cost", 0.01, *price, status=status)

    assert len(model.requests) == (1 if status else 4) and report["usage"]["cost_usd"] == pytest.approx(cost)
    assert ("--price" in (report["reason"] or "")) == (not price)


def test_a_provider_key_of_ones_own_adds_the_providers_charge(assay, shop, model):
    usage = {"input_tokens": 9, "cost": 0.001, "cost_details": {"upstream_inference_cost": 0.02}}
    model.script(
        ending(model.response(LOOK), usage={**usage, "is_byok": True}),
        ending(model.response([finish()]), usage=usage),
    )

    assert assay.review(status=0)["usage"]["cost_usd"] == pytest.approx(0.022)


def spend_all(model):
    """Calls a tool, and bills Sonnet's price for a cache miss and for all the output that was allowed."""

    def respond(handler, request):
        sent, written = len(json.dumps(request)) // 4, request["max_output_tokens"] - 1
        usage = {"input_tokens": sent, "output_tokens": written, "cost": sent * 2.5e-6 + written * 1e-5}
        look = [call("shell", command=f"true {sent}")]
        ending(model.response(look), usage=usage).respond(handler, request)

    return Raw(respond)


@pytest.mark.parametrize(
    ("name", "cap", "behaviour"),
    [
        ("anthropic/claude-sonnet-5.5", 0.5, "spends all"),
        ("mystery", 0.5, "spends all"),
        ("anthropic/claude-sonnet-5.5", 0.5, "flat fee"),
        ("anthropic/claude-sonnet-5.5", 0.05, "cuts"),
    ],
)
def test_the_cap_holds_against_a_server_that_never_finishes(assay, shop, model, name, cap, behaviour):
    turn = {"spends all": spend_all(model), "flat fee": LOOK, "cuts": stream(CREATED, *[DELTA] * 500)}
    model.cost = 0.15
    model.script(*[turn[behaviour]] * 20)

    report = assay.review("--model", name, "--max-cost", cap, env={"ASSAY_BACKOFF_SECONDS": "0"}, status=3)

    assert "--max-cost" in report["reason"]
    assert cap / 3 < report["usage"]["cost_usd"] <= cap


def test_five_cents_buy_a_small_review_and_nothing_buys_none(assay, shop, model):
    assert "--max-cost" in assay.review("--max-cost", 0.001, status=3)["reason"]
    assert model.requests == []

    model.cost = None
    model.script(LOOK, [finding(), finish()])
    report = assay.review("--max-cost", 0.05, status=1)

    assert report["status"] == "complete" and len(model.challenges) == 1
    assert all(1200 <= request["max_output_tokens"] < 5000 for request in model.requests)
