"""Makes the folder of recordings that tests/unit/llm/recordings_test.c reads, from other projects' cassettes.

    pip install anthropic openai pyyaml
    python tests/llm/recordings.py OUT rig/tests/cassettes pydantic-ai/tests/models/cassettes \\
        anthropic-sdk-python/tests/lib/streaming/fixtures
    ASSAY_RECORDINGS=OUT build/tests/llm/recordings_test

Beside each recording goes what the vendor's own client reads in it. The clients are given the bytes, and
open no connection. A recording that its client cannot read is named, and left out.
"""

import json
import re
import sys
from pathlib import Path

import anthropic
import httpx2
import openai
import yaml
from openai.lib.streaming.chat import ChatCompletionStreamState

SIGNED = ("reasoning_content", "reasoning", "summary", "thinking", "signature", "thought_signature", "data")
ASKED = {"model": "any", "max_tokens": 1, "messages": []}


def exchanges(path):
    """The address, status and body of each exchange in a file of httpmock's, of VCR's, or of bare events."""
    text = path.read_text(errors="replace")
    if path.suffix == ".txt":
        yield "/messages", 200, text + "\n\n"
    elif "/messages" in text or "/chat/completions" in text:
        for document in filter(None, yaml.load_all(text, yaml.CSafeLoader)):
            if "when" in document:
                yield document["when"]["path"], document["then"]["status"], document["then"].get("body")
            for each in document.get("interactions", []):
                answer = each["response"]
                body = answer.get("body", {}).get("string") or json.dumps(answer.get("parsed_body"))
                yield each["request"]["uri"], answer["status"]["code"], body


def client_of(client, status, body):
    kind = "text/event-stream" if is_stream(body) else "application/json"
    answer = httpx2.Response(status, content=body.encode(), headers={"Content-Type": kind})
    played = httpx2.Client(transport=httpx2.MockTransport(lambda _: answer), trust_env=False)
    return client(api_key="none", base_url="http://127.0.0.1", http_client=played, max_retries=0)


def is_stream(body):
    return not body.lstrip().startswith(("{", "["))


def joined(value, key):
    if isinstance(value, list):
        return "".join(joined(each, key) for each in value)
    if not isinstance(value, dict):
        return ""
    own = value[key] if isinstance(value.get(key), str) else ""
    return own + joined(
        [each for name, each in value.items() if name not in ("input", "executed_tools")], key
    )


def bill(usage):
    if not isinstance(usage.get("cost"), int | float):
        return None
    return usage["cost"] + (usage["cost_details"]["upstream_inference_cost"] if usage.get("is_byok") else 0)


def read_chat(status, body):
    completions = client_of(openai.OpenAI, status, body).chat.completions
    if is_stream(body):
        state, spare = ChatCompletionStreamState(), None
        for chunk in completions.create(**ASKED, stream=True):
            spare = chunk.to_dict(warnings=False).get("x_groq", {}).get("usage") or spare
            state.handle_chunk(chunk)
        completion = {"usage": spare} | state.current_completion_snapshot.to_dict(
            exclude_none=True, warnings=False
        )
    else:
        completion = completions.create(**ASKED).to_dict(exclude_none=True, warnings=False)
    if len(completion["choices"]) > 1:
        raise ValueError("it holds several candidates, for which assay never asks")
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message, details = choice["message"], usage.get("prompt_tokens_details", {})
    content, reason = message.get("content", ""), choice.get("finish_reason")
    beyond_prompt = usage.get("total_tokens", 0) - usage.get("prompt_tokens", 0)
    return message, {
        "text": content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
        "calls": [
            {"call_id": each["id"] or f"call{n:05}", "arguments": "", **each["function"]}
            for n, each in enumerate(message.get("tool_calls", []), 1)
        ],
        "status": "incomplete" if reason == "length" else "completed",
        "refusal": message.get("refusal", "")[:60] or (reason if reason == "content_filter" else None),
        "cost": bill(usage),
        "usage": {
            "input_tokens": usage.get("prompt_tokens"),
            "cached_tokens": details.get("cached_tokens"),
            "cache_write_tokens": details.get("cache_write_tokens")
            or usage.get("cache_creation_input_tokens"),
            "output_tokens": max(usage.get("completion_tokens", 0), beyond_prompt),
        },
    }


def read_messages(status, body):
    messages = client_of(anthropic.Anthropic, status, body).beta.messages
    if is_stream(body):
        with messages.stream(**ASKED) as stream:
            message = stream.get_final_message()
    else:
        message = messages.create(**ASKED)
    message = message.to_dict(warnings=False)
    blocks, usage = message["content"], message["usage"]
    read, written = (usage.get(f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation"))
    return blocks, {
        "text": "".join(block["text"] for block in blocks if block["type"] == "text"),
        "calls": [{**block, "call_id": block["id"]} for block in blocks if block["type"] == "tool_use"],
        "status": "incomplete" if message["stop_reason"] == "max_tokens" else "completed",
        "refusal": "" if message["stop_reason"] == "refusal" else None,
        "cost": bill(usage),
        "usage": {
            "input_tokens": usage["input_tokens"] + read + written,
            "cached_tokens": read,
            "cache_write_tokens": written,
            "output_tokens": usage["output_tokens"],
        },
    }


def expect(reader, status, body):
    try:
        turn, expected = reader(status, body)
    except (openai.APIError, anthropic.APIError) as failure:
        error = failure.body.get("error", failure.body) if isinstance(failure.body, dict) else failure.body
        words = error.get("message", error.get("detail")) if isinstance(error, dict) else error
        passes = status == 429 or (status >= 500 and "--jinja" not in words) or "tool_use_failed" in body
        return {"error": {"message": words[:30], "passes": passes}}
    if expected["status"] == "completed" and (expected["text"].strip() or expected["calls"]):
        expected["sent_back"] = {key: joined(turn, key) for key in SIGNED}
    return expected


def convert(out, path, name):
    for number, (address, status, body) in enumerate(exchanges(path)):
        resource = address.partition("?")[0].rpartition("/")[2]
        dialect = {"completions": "chat", "messages": "messages"}.get(resource)
        if not dialect or not isinstance(body, str):
            continue
        try:
            expected = expect(read_chat if dialect == "chat" else read_messages, status, body)
        except Exception as failure:
            print(f"left out {path}, exchange {number}: {failure!r:.100}")
            continue
        stem = out / dialect / f"{name}-{number}"
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".sse" if is_stream(body) else ".json").write_text(body)
        expected |= {"http_status": status, "terminal_event": is_stream(body) or None}
        stem.with_suffix(".expect.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    for folder in map(Path, sys.argv[2:]):
        for path in sorted([*folder.rglob("*.yaml"), *folder.rglob("*.txt")]):
            name = re.sub(r"\W", "-", f"{folder.name}/{path.relative_to(folder).with_suffix('')}")
            convert(Path(sys.argv[1]), path, name[:200])
