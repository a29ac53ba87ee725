"""A scripted model behind a loopback Responses endpoint. It shows nothing about review quality."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def finish(summary="Done."):
    return call("finish", summary=summary)


def v4a(path, *lines):
    """A patch of one hunk; each line starts with a space, - or +."""
    return "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch", ""])


def text_of(item):
    content = item.get("output", item.get("content", ""))
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Raw:
    """A turn that answers the HTTP request itself: `respond(handler, request)`."""

    def __init__(self, respond):
        self.respond = respond


class Model:
    """Plays `turns` in order, then calls `finish`; the challenge plays `rulings`, then upholds everything.

    A turn is a list of calls and {"text": ...} items, a function from the request to such a list, or a Raw.
    """

    resource = "/responses"

    def __init__(self):
        self.turns = []
        self.rulings = []
        self.requests = []
        self.headers = []
        self.cost = 0.001  # billed for each reply; None reports no cost
        self.pages = {}  # path -> JSON, for GET
        self.closing = threading.Event()  # set when the test ends: a turn that stalls can wait for it
        self._ids = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.daemon_threads = True
        self._server.handle_error = lambda *_: None
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def secure(self, context):
        """Speaks TLS from now on, and returns the new URL."""
        accept = self._server.get_request

        def get_request():
            connection, address = accept()
            return context.wrap_socket(connection, server_side=True), address

        self._server.get_request = get_request
        return self.url.replace("http:", "https:")

    def script(self, *turns):
        self.turns = list(turns)

    @staticmethod
    def is_challenge(request):
        return [tool.get("function", tool)["name"] for tool in request.get("tools", [])] == ["rule"]

    @property
    def reviews(self):
        return [request for request in self.requests if not self.is_challenge(request)]

    @property
    def challenges(self):
        return [request for request in self.requests if self.is_challenge(request)]

    def brief(self, index=0):
        """The first message of the conversation that a review request belongs to."""
        return self.opening(self.reviews[index])

    @staticmethod
    def opening(request):
        return text_of(request["input"][0])

    def answers(self, index=-1):
        """Every tool result in a review request, in order."""
        items = self.reviews[index]["input"]
        return [item["output"] for item in items if item.get("type") == "function_call_output"]

    def response(self, parts):
        """The final response object for a list of calls and texts."""
        usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
        if self.cost is not None:
            usage["cost"] = self.cost
        output = [self._item(part) for part in parts]
        return {"id": "resp", "status": "completed", "error": None, "output": output, "usage": usage}

    def objection(self, request):
        """Why a real server would answer 400, or None."""
        return None

    def stream(self, parts):
        event = json.dumps({"type": "response.completed", "response": self.response(parts)})
        return f"data: {event}\n\n".encode()

    def _item(self, part):
        number = next(self._ids)
        item = {"id": f"item_{number}", "status": "completed"}
        if "text" in part:
            content = [{"type": "output_text", "text": part["text"], "annotations": []}]
            return {**item, "type": "message", "role": "assistant", "content": content}
        arguments = part["arguments"] if isinstance(part["arguments"], str) else json.dumps(part["arguments"])
        called = {"call_id": f"call_{number}", "name": part["name"], "arguments": arguments}
        return {**item, "type": "function_call", **called}

    def _next_turn(self, request):
        if not self.is_challenge(request):
            return self.turns.pop(0) if self.turns else [finish()]
        if self.rulings:
            return self.rulings.pop(0)
        count = self.opening(request).count("\n# Finding ")
        rulings = [{"finding": n + 1, "stands": True, "reason": "scripted"} for n in range(count)]
        return [call("rule", rulings=rulings)]

    def _handler(self):
        model = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def reply(self, status, body, content_type="application/json", headers=()):
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                for name, value in dict(headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            def do_GET(self):
                page = model.pages.get(self.path)
                self.reply(404 if page is None else 200, page or {"error": {"message": "not found"}})

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if not self.path.partition("?")[0].endswith(model.resource):
                    return self.reply(404, {"error": {"message": "not found"}})
                if not body:
                    return self.reply(400, {"error": {"message": "no body"}})
                request = json.loads(body.decode())
                model.requests.append(request)
                model.headers.append(self.headers)
                if objection := model.objection(request):
                    error = {"type": "invalid_request_error", "message": objection}
                    return self.reply(400, {"type": "error", "error": error})
                turn = model._next_turn(request)
                if isinstance(turn, Raw):
                    return turn.respond(self, request)
                self.reply(200, model.stream(turn(request) if callable(turn) else turn), "text/event-stream")

        return Handler
