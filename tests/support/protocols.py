"""The scripted model behind Chat Completions and Messages, as strict about history as real servers are."""

import json

from support.model import Model, text_of
from support.wire import events

SIGNATURE = "sk-" + "a1" * 30  # shaped like a secret, and still not to be touched


def pieces(text, size=40):
    return [text[start : start + size] for start in range(0, len(text), size)]


def arguments_of(part):
    return part["arguments"] if isinstance(part["arguments"], str) else json.dumps(part["arguments"])


class ChatModel(Model):
    """Wants Gemini's signatures and DeepSeek's reasoning back, and keeps Mistral's order of roles."""

    resource = "/chat/completions"
    signed = {"google": {"thought_signature": SIGNATURE}}

    @staticmethod
    def opening(request):
        return text_of(request["messages"][1])

    def objection(self, request):
        owed, answered, last = [], set(), None
        for message in request["messages"]:
            if message["role"] == "tool":
                if message["tool_call_id"] in answered or message["tool_call_id"] != owed.pop(0):
                    return "a result matches no single call"
                answered.add(message["tool_call_id"])
            elif owed or (last in ("tool", "user") and message["role"] == "user"):
                return "the messages are out of order"
            elif message["role"] == "assistant":
                calls = message.get("tool_calls", [])
                owed = [each["id"] for each in calls]
                if message.get("reasoning_content") != "Hmm, hmm.":
                    return "a thought was changed"
                if any(each.get("extra_content") != self.signed for each in calls):
                    return "a call is not signed"
            last = message["role"]
        return None

    def stream(self, parts):
        deltas = [{"role": "assistant", "reasoning_content": "Hmm, "}, {"reasoning_content": "hmm."}]
        deltas += [{"content": part["text"]} for part in parts if "text" in part]
        for index, part in enumerate(part for part in parts if "text" not in part):
            start = {"index": index, "id": f"call_{index}", "type": "function", "extra_content": self.signed}
            deltas.append({"tool_calls": [{**start, "function": {"name": part["name"], "arguments": ""}}]})
            for piece in pieces(arguments_of(part)):
                deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]})
        chunks.append({"choices": [], "usage": {**usage, "prompt_tokens_details": {"cached_tokens": 800}}})
        return events(*chunks) + b"data: [DONE]\n\n"


class MessagesModel(Model):
    """Wants its thinking back unchanged, and each call's result at the start of the next message."""

    resource = "/messages"
    thought = {"type": "thinking", "thinking": "Hmm, hmm.", "signature": SIGNATURE}

    @staticmethod
    def opening(request):
        return text_of(request["messages"][0])

    def objection(self, request):
        owed = []
        for number, message in enumerate(request["messages"]):
            blocks = message["content"]
            if message["role"] != ("user", "assistant")[number % 2]:
                return "the messages do not alternate"
            if [block.get("tool_use_id") for block in blocks[: len(owed)]] != owed:
                return "a call has no result"
            if message["role"] == "assistant" and blocks[0] != self.thought:
                return "a thought was changed"
            calls = [block for block in blocks if "input" in block]
            if not all(isinstance(each["input"], dict) for each in calls):
                return "an input is no object"
            owed = [each["id"] for each in calls]
        return None

    def _blocks(self, parts):
        """Each block's start, and its deltas."""
        deltas = [
            {"type": "thinking_delta", "thinking": piece} for piece in pieces(self.thought["thinking"], 5)
        ]
        deltas.append({"type": "signature_delta", "signature": SIGNATURE})
        yield {"type": "thinking", "thinking": "", "signature": ""}, deltas
        for part in parts:
            if "text" in part:
                yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": part["text"]}]
                continue
            start = {"type": "tool_use", "id": f"toolu_{next(self._ids)}", "name": part["name"], "input": {}}
            yield start, [{"type": "input_json_delta", "partial_json": p} for p in pieces(arguments_of(part))]

    def stream(self, parts):
        usage = {"input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 1}
        message = {"id": "msg", "type": "message", "role": "assistant", "model": "scripted", "content": []}
        payloads = [{"type": "message_start", "message": {**message, "usage": usage}}, {"type": "ping"}]
        for index, (start, deltas) in enumerate(self._blocks(parts)):
            payloads.append({"type": "content_block_start", "index": index, "content_block": start})
            payloads += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            payloads.append({"type": "content_block_stop", "index": index})
        ending = {"delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 100}}
        payloads += [{"type": "message_delta", **ending}, {"type": "message_stop"}]
        return b"".join(f"event: {each['type']}\n".encode() + events(each) for each in payloads)
