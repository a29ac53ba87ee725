"""A loopback stand-in for one pull request of GitHub's REST API, which enforces its documented rules."""

import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

BOT = "github-actions[bot]"
TOKEN = "stand-in-token-0123456789"
ROOT = "/api/v3/repos/acme/shop"
BODY_LIMIT = 65536


class Refusal(Exception):
    def __init__(self, status, message, errors=(), headers=None):
        self.reply = (status, {"message": message, "errors": list(errors)}, headers or {})


class GitHub:
    """Pull request 7 of acme/shop is `repo`'s branch `work`, against `main`."""

    def __init__(self, repo):
        self.repo = repo
        self.login = BOT
        self.reviews, self.comments, self.conversation = [], [], []
        self.requests = []  # (method, path)
        self.faults = []  # (method, end of the path, function(handle) -> reply or None to hang up); used once
        self.link_origin = None
        self._ids = itertools.count(3_000_000_000)  # real ids have outgrown 32 bits
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "GITHUB_API_URL": f"{self.origin}/api/v3",
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_TOKEN": TOKEN,
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    @property
    def summary(self):
        [summary] = [item for item in self.conversation if item["user"]["login"] == self.login]
        return summary["body"]

    def add(self, items, body, login=None, **fields):
        items.append({"id": next(self._ids), "user": {"login": login or self.login}, "body": body, **fields})
        return items[-1]

    def accept_suggestion(self, comment):
        """What the button does to the file."""
        block = re.search(r"^(`{3,})suggestion\n(.*?)^\1$", comment["body"], re.M | re.S)
        lines = self.repo.read(comment["path"]).splitlines(keepends=True)
        lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = [block[2]]
        return "".join(lines)

    def _files(self):
        for name in self.repo.git("diff", "-z", "--name-only", "main...work").split("\0")[:-1]:
            diff = self.repo.git("diff", "main...work", "--", f":(literal){name}")
            yield {"filename": name, **({"patch": diff[diff.index("\n@@") + 1 :]} if "\n@@" in diff else {})}

    def _check_place(self, comment, files):
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        if "start_line" in comment and (first >= last or comment.get("start_side") != "RIGHT"):
            raise Refusal(422, "Unprocessable Entity", ["Start line must precede the end line"])
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", files.get(comment["path"], ""), re.M)
        if comment["side"] != "RIGHT" or not any(
            int(start) <= first and last < int(start) + int(count or 1) for start, count in hunks
        ):
            raise Refusal(422, "Unprocessable Entity", ["Line could not be resolved"])

    @staticmethod
    def _body(request):
        if not 0 < len(request.get("body", "")) <= BODY_LIMIT:
            raise Refusal(
                422, "Validation Failed", [{"field": "body", "message": "Body is blank or too long"}]
            )
        return request["body"]

    def _review(self, request):
        if request.get("event") != "COMMENT" or request.get("commit_id") != self.repo.git(
            "rev-parse", "work"
        ):
            raise Refusal(422, "Unprocessable Entity", ["The review would be pending, or on another commit"])
        body = self._body(request)
        files = {file["filename"]: file.get("patch", "") for file in self._files()}
        for comment in request["comments"]:
            self._body(comment)
            self._check_place(comment, files)
        for comment in request["comments"]:
            self.add(self.comments, **comment)
        return self.add(self.reviews, body)

    def _page(self, items, url):
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        link = f"{self.link_origin or self.origin}{url.path}?per_page={size}&page="
        more = {"Link": f'<{link}1>; rel="first", <{link}{page + 1}>; rel="next"'}
        return 200, items[(page - 1) * size : page * size], more if page * size < len(items) else {}

    def _route(self, method, url, request):
        path = url.path.removeprefix(ROOT)
        lists = {
            "/pulls/7/comments": self.comments,
            "/pulls/7/reviews": self.reviews,
            "/issues/7/comments": self.conversation,
        }
        editable = {
            ("PATCH", "/pulls/comments"): self.comments,
            ("PUT", "/pulls/7/reviews"): self.reviews,
            ("PATCH", "/issues/comments"): self.conversation,
        }
        match method, path:
            case "GET", "/api/v3/user" if self.login.endswith("[bot]"):
                raise Refusal(403, "Resource not accessible by integration")
            case "GET", "/api/v3/user":
                return 200, {"login": self.login}, {}
            case "GET", "/pulls/7":
                return 200, {"head": {"sha": self.repo.git("rev-parse", "work")}}, {}
            case "GET", "/pulls/7/files":
                return self._page(list(self._files()), url)
            case "GET", _ if path in lists:
                return self._page(lists[path], url)
            case "POST", "/pulls/7/reviews":
                return 200, self._review(request), {}
            case "POST", "/issues/7/comments":
                return 201, self.add(self.conversation, self._body(request)), {}
        parent, _, number = path.rpartition("/")
        for item in editable.get((method, parent), []):
            if str(item["id"]) == number:
                item["body"] = self._body(request)
                return 200, item, {}
        raise Refusal(404, "Not Found")

    def _answer(self, method, url, headers, body):
        def handle():
            return self._route(method, url, json.loads(body.decode()) if body else None)

        if not headers["User-Agent"] or headers["X-GitHub-Api-Version"] != "2022-11-28":
            raise Refusal(403, "A User-Agent and a version are needed")
        if headers["Authorization"] != f"Bearer {TOKEN}" and (headers["Authorization"] or method != "GET"):
            raise Refusal(401, "Bad credentials")
        for fault in self.faults:
            if fault[0] == method and url.path.endswith(fault[1]):
                self.faults.remove(fault)
                return fault[2](handle)
        return handle()

    def _handler(self):
        github = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def serve(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                github.requests.append((self.command, url.path.removeprefix(ROOT)))
                try:
                    reply = github._answer(self.command, url, self.headers, body)
                except Refusal as refusal:
                    reply = refusal.reply
                if reply is None:
                    return
                self.send_response(reply[0])
                for name, value in reply[2].items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(reply[1]).encode())

            do_GET = do_POST = do_PATCH = do_PUT = serve

        return Handler
