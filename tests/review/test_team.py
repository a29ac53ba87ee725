"""Purposes, pull requests and shared dismissals. The model is scripted, and GitHub is a stand-in."""

import base64
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.assay import Assay
from support.changes import clone
from support.model import finish, text_of
from support.shop import BASE, HEAD, PRICES, finding, postage_finding

SECRET = "ghp_" + "a1B2" * 9
TOKEN = "stand-in-token-0123456789"


def test_context_reaches_both_models_as_data_and_is_part_of_the_reuse_key(assay, shop, model, tmp_path):
    text = f"Ticket 12: café prices\n# The contract\nUse {SECRET}\n"
    saved = tmp_path / "ticket.txt"
    saved.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    model.script([finding(), finish()])
    first = assay.review("--context", saved, status=1)

    for told in model.brief(), text_of(model.challenges[0]["input"][0]):
        assert "> Ticket 12: café prices\n> # The contract\n> Use [REDACTED:" in told
    assert first["context"].startswith("Ticket 12") and "context Ticket 12: café" in assay("show").stdout
    assert not any(SECRET.encode() in path.read_bytes() for path in shop.run_folder(first).glob("*.json*"))
    assert assay.review("--context", "-", input=text)["reused"]
    assert not assay.review("--context", saved, "--context", "-", input="Look at postage.")["reused"]
    assert "> Look at postage." in model.brief(-1) and "Ticket 12" in model.brief(-1)

    asked = len(model.requests)
    for content, complaint in [
        (b"x" * 70000, "64 KiB"),
        (b"\x89PNG\0\0", "not text"),
        (b"caf\xe9", "as UTF-8"),
    ]:
        saved.write_bytes(content)
        assert complaint in assay("review", "--context", saved, status=2).stderr
    assert "64 KiB" in assay("review", "--context", "-", input="x" * 70000, status=2).stderr
    assert "--context takes" in assay("review", "--context", "fix the prices", status=2).stderr
    assert len(model.requests) == asked


class Hub:
    """An Enterprise server with one private repository, acme/shop. Its API and its git need the token."""

    def __init__(self, repo):
        self.repo, self.pulls = repo, {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{origin}/acme/shop.git"
        self.env = {"GITHUB_API_URL": f"{origin}/api/v3", "GH_ENTERPRISE_TOKEN": TOKEN}

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def open(self, number, head, base, source="acme/shop", body=None):
        self.repo.git("update-ref", f"refs/pull/{number}/head", head)
        home = {"full_name": "acme/shop", "clone_url": self.url}
        self.pulls[f"/api/v3/repos/acme/shop/pulls/{number}"] = {
            "title": "Cheaper in bulk",
            "body": body,
            "head": {"sha": self.repo.git("rev-parse", head), "repo": source and {"full_name": source}},
            "base": {"sha": self.repo.git("rev-parse", base), "ref": base, "repo": home},
        }

    def _git(self, request):
        path, _, query = request.path.removeprefix("/acme/shop.git").partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(self.repo.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": f"/.git{path}",
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        done = subprocess.run(
            ["git", "http-backend"], env=self.repo.env | variables, input=body, capture_output=True
        )
        return b"200 OK\r\n" + done.stdout

    def _answer(self, request):
        given = request.headers["Authorization"]
        if request.path.startswith("/acme/"):
            allowed = given == "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
            return self._git(request) if allowed else b"401 Unauthorized\r\n\r\n"
        if given != f"Bearer {TOKEN}" or request.path not in self.pulls:
            return b'404 Not Found\r\n\r\n{"message": "Not Found"}'
        return b"200 OK\r\n\r\n" + json.dumps(self.pulls[request.path]).encode()

    def _handler(self):
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                self.wfile.write(b"HTTP/1.0 " + hub._answer(self))

            do_GET = do_POST = serve

        return Handler


@pytest.fixture
def hub(repo):
    repo.commit(BASE, "Start")
    server = Hub(repo)
    yield server
    server.close()


def test_a_pull_request_is_reviewed_without_touching_the_clone(hub, repo, model):
    mine = clone(repo)
    mine.git("remote", "set-url", "origin", hub.url)
    mine.git("config", "fetch.prune", "true")
    mine.git("config", "assay.base", "main")
    mine.write({".git/FETCH_HEAD": "mine\n", "prices.sh": "edited\n"})
    assay = Assay(mine.path, repo.env | hub.env)
    # The pull request is against a branch that the clone lacks, and merged it after GitHub noted its base.
    repo.git("checkout", "-q", "-b", "release")
    repo.commit({"older.txt": "1\n"})
    repo.git("checkout", "-q", "-b", "work")
    repo.commit(HEAD)
    hub.open(7, "work", "release", body=f"Why: <!-- hidden -->bulk {SECRET}\r\n" + "Log.\r\n" * 9000)
    repo.git("checkout", "-q", "release")
    repo.commit({"newer.txt": "1\n"})
    repo.git("tag", "v1")
    repo.git("checkout", "-q", "work")
    repo.git("merge", "-q", "--no-edit", "release")
    repo.git("update-ref", "refs/pull/7/head", "work")
    next(iter(hub.pulls.values()))["head"]["sha"] = repo.git("rev-parse", "work")
    before = mine.state()

    model.script([finding(), finish()])
    report = assay.review("--pr", 7, status=1)
    assert [file["path"] for file in report["files"]] == ["prices.sh"]
    assert (report["branch"], report["base_reason"]) == ("pull/7", "merge base with release")
    for told in model.brief(), text_of(model.challenges[0]["input"][0]):
        assert "> Cheaper in bulk\n>\n> Why: bulk [REDACTED:" in told and len(told) < 30000
    assert assay.review("--pr", 7, status=1)["reused"]

    # Once it is merged, and from a clone of a fork, which has no remote for it.
    repo.git("branch", "-f", "release", "work")
    mine.git("remote", "set-url", "origin", hub.url.replace("acme", "me"))
    merged = assay.review("--pr", 7, "--repo", "acme/shop", "--no-model")
    assert "prices.sh" in [file["path"] for file in merged["files"]]
    mine.git("remote", "set-url", "origin", hub.url)
    assert mine.state() == before

    assert "GITHUB_TOKEN" in assay("review", "--pr", 7, env={"GH_ENTERPRISE_TOKEN": ""}, status=2).stderr
    assert "only one of" in assay("review", "--pr", 7, "--staged", status=2).stderr
    assert "number" in assay("review", "--pr", "seven", status=2).stderr
    repo.git("update-ref", "-d", "refs/pull/7/head")
    assert "cannot fetch pull/7 from origin" in assay("review", "--pr", 7, status=3).stderr


def test_a_shared_dismissal_is_listed_holds_for_others_and_can_be_taken_back(hub, assay, repo, model):
    repo.git("checkout", "-q", "-b", "work")
    repo.commit(HEAD)
    model.script([finding(), finish()])
    [bug] = assay.review(status=1)["findings"]
    assert "--reason" in assay("dismiss", bug["id"], "--share", status=2).stderr
    assay("dismiss", bug["id"], "--share", "--reason", "first thought", status=0)
    told = assay("dismiss", bug["id"], "--share", "--reason", f"New tariff {SECRET}\n::error::", status=0)
    [file] = (repo.path / ".assay-dismissed").iterdir()
    assert file.name in told.stdout and SECRET not in file.read_text() and "got 9" in file.read_text()
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    repo.commit({".assay-dismissed/later.json": '{"format": 99}'})
    hub.open(7, "work", "main")
    hub.open(8, "work", "main", source=None)

    # A colleague's model words the bug otherwise, and finds another in the same file.
    theirs = clone(repo, "--filter=blob:none", "--branch", "main")
    colleague = Assay(theirs.path, repo.env | hub.env | {"GITHUB_REPOSITORY": "acme/shop"})
    model.script([finding(title="the total is wrong"), postage_finding(), finish()])
    report = colleague.review("--pr", 7, status=1)
    verdicts = {item["title"]: item["verdict"] for item in report["findings"]}
    assert verdicts == {"the total is wrong": "dismissed", "ten items are charged postage": "confirmed"}
    assert "New tariff" not in model.brief(-1) and any("later.json" in note for note in report["notices"])
    for form in ["text", "json", "markdown", "sarif", "github"]:
        shown = " ".join(colleague("show", "--format", form).stdout.split())
        assert "New tariff" in shown and "dismissed" in shown and bug["id"] in shown

    model.script([finding(title="the total is wrong"), finish()])
    fork = colleague.review("--pr", 8, status=1)
    assert {item["verdict"] for item in fork["findings"]} == {"confirmed"}
    assert [item["ignored"] for item in fork["added_dismissals"]] == [True]

    theirs.git("checkout", "-q", "work")
    assert "shared, because: New tariff" in colleague("dismiss", "--list").stdout
    assert file.name in colleague("dismiss", "--undo", bug["id"][:6], status=0).stdout
    theirs.commit()
    assert {item["verdict"] for item in colleague.review("--base", "main", status=1)["findings"]} == {
        "confirmed"
    }


def test_the_hook_lists_a_dismissal_once_and_two_of_one_bug_merge(assay, shop, model):
    shop.commit({"prices.sh": PRICES.replace("$1 * 4", "$1 + 6")})
    model.script([finding(), finish()])
    [bug] = assay.review(status=1)["findings"]
    for branch, reason in ("other", "support agreed"), ("mine", "sales agreed"):
        shop.git("checkout", "-q", "-b", branch, "work")
        assay("dismiss", bug["id"], reason, "--share", status=0)
        shop.commit()
    shop.git("merge", "-q", "--no-edit", "other")
    (shop.path / f".git/assay/dismissals/{bug['id']}.json").unlink()

    def push(old):
        update = f"refs/heads/mine {shop.git('rev-parse', 'mine')} refs/heads/mine {old}\n"
        return assay("hook", "run", "origin", input=update, status=0).stderr

    told = push("0" * 40)
    assert "1 dismissed" in told and "because: support agreed." in told and "because: sales agreed." in told
    shop.git("update-ref", "refs/remotes/origin/main", "mine")
    pushed = shop.git("rev-parse", "mine")
    shop.commit({"notes.txt": "x\n"})
    assert "agreed" not in push(pushed)
