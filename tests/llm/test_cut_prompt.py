"""A server that silently drops part of the prompt makes the review incomplete."""

import pytest
from support.changes import numbered
from support.model import call, finish
from support.wire import ending

LARGE = {"rates.txt": numbered("rate {0} applies to the orders of region {0}", 1000)}  # about 50 KB


def counted(model, parts, tokens, cached=0, extra=()):
    response = model.response(parts)
    response["usage"].update(input_tokens=tokens, input_tokens_details={"cached_tokens": cached})
    return ending(response, output=[*extra, *response["output"]])


@pytest.mark.parametrize(
    ("tokens", "cached", "status"),
    [(1024, 0, 3), (4096, 4000, 3), (24, 1000, 3), (1023, 0, 0), (0, 0, 0), (7000, 0, 0), (1500, 14000, 0)],
)
def test_the_count_of_tokens_tells_of_a_cut(repo, model, assay, tokens, cached, status):
    repo.branch({"a.txt": "a\n"}, LARGE)
    model.script(counted(model, [finish()], tokens, cached))
    report = assay.review(status=status)
    assert ("cut the prompt" in (report["reason"] or "")) == (status == 3)
    assert len(model.requests) == 1 and report["usage"]["cost_usd"] == model.cost


def test_a_later_cut_counts_and_is_replayed(shop, model, assay):
    shop.commit(LARGE)
    model.script(counted(model, [call("shell", command="true")], 40000), counted(model, [finish()], 4096))
    report = assay.review(status=3)
    assert "context length" in report["reason"]
    replayed = assay.review("--replay", shop.run_folder(report) / "events.jsonl", status=3)
    assert "cut the prompt" in replayed["reason"]


def test_reasoning_is_no_part_of_the_prompts_size(shop, model, assay):
    thought = {"type": "reasoning", "encrypted_content": "A" * 200000, "content": [{"text": "so " * 50000}]}
    model.script(
        counted(model, [call("shell", command="true")], 2500, extra=[thought]),
        counted(model, [finish()], 2600),
    )
    assay.review(status=0)
    assert len(model.requests) == 2
