"""Turns for the scripted model that say exactly what goes over the wire."""

import json

from support.model import Raw

EVENT_STREAM = "text/event-stream"
CREATED = {"type": "response.created", "response": {"status": "in_progress"}}
DELTA = {"type": "response.output_text.delta", "delta": "word "}


def events(*payloads):
    return "".join(f"data: {json.dumps(payload)}\n\n" for payload in payloads).encode()


def stream(*payloads):
    """A 200 with these events, after which the connection closes."""
    return Raw(lambda handler, _: handler.reply(200, events(*payloads), EVENT_STREAM))


def ending(response, **changes):
    """A stream of one terminal event."""
    return stream({"type": "response.completed", "response": {**response, **changes}})


def http_error(status, message="no", headers=(), **error):
    body = {"error": {"message": message, **error}, "user_id": "user_1234"}
    return Raw(lambda handler, _: handler.reply(status, body, headers=headers))


def endless(model, chunk, pause=0.02):
    """A stream that starts, then repeats `chunk` until the client leaves."""

    def respond(handler, _):
        handler.reply(200, events(CREATED), EVENT_STREAM)
        while not model.closing.wait(pause):
            handler.wfile.write(chunk)

    return Raw(respond)


def trail(repo, report, *types):
    lines = (repo.run_folder(report) / "events.jsonl").read_text().splitlines()
    return [event for event in map(json.loads, lines) if event["type"] in types]
