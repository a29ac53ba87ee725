"""Set-up and its layer, against a package index on loopback. Where there is a model, it is scripted."""

import base64
import io
import os
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.assay import ROOT
from support.shop import finding
from support.slow import cases

WHEEL = "rates-1.0-py3-none-any.whl"
PIP = "python3 -m pip install -q --target libs -r requirements.txt"
SUITE = "PYTHONPATH=$PYTHONPATH:libs python3 -c 'import rates; assert rates.VAT == 20'"
FETCH = "python3 -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read())'"


def wheel():
    files = {
        "rates.py": "VAT = 20\n",
        "rates-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: rates\nVersion: 1.0\n",
        "rates-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "rates-1.0.dist-info/RECORD": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


class Index(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        page = self.server.pages.get(self.path)
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(page or b"")))
        self.end_headers()
        self.wfile.write(page or b"")


@pytest.fixture
def index():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Index)
    server.host = f"127.0.0.1:{server.server_port}"
    server.seen = []
    server.pages = {"/simple/rates/": f'<a href="/{WHEEL}">{WHEEL}</a>'.encode(), f"/{WHEEL}": wheel()}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def use_mirror(env, url):
    config = Path(env["HOME"], ".config/pip/pip.conf")
    config.parent.mkdir(parents=True)
    config.write_text(f"[global]\nindex-url = {url}\n")


def settings(setup, test):
    def quoted(command):
        return '"' + command.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return {".assay": f"[assay]\nsetup = {quoted(setup)}\ntest = {quoted(test)}\n"}


def project(repo, head):
    return repo.branch({**settings(PIP, SUITE), "requirements.txt": "rates==1.0\n"}, head)


def files_holding(secret, *folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return [path for path in files if secret.encode() in path.read_bytes()]


def test_the_mirror_is_followed_once_and_its_password_is_kept_nowhere(assay, repo, env, index):
    use_mirror(env, f"http://me:correct-horse@{index.host}/simple")
    project(repo, {"app.py": "import rates\n"})

    assert assay.review("--no-model", status=0)["status"] == "complete"
    assert (f"/{WHEEL}", "Basic " + base64.b64encode(b"me:correct-horse").decode()) in index.seen

    index.seen.clear()
    repo.commit({"app.py": "import rates as r\n"})
    assay.review("--no-model", status=0)
    assay("sandbox", "--", "test", "-f", "libs/rates.py", status=0)
    assert index.seen == []
    assert files_holding("correct-horse", env["XDG_CACHE_HOME"], repo.path) == []


# project -> (its client, the user's file, what that says, the start of what the client asks for)
MIRRORS = {
    "node": ("npm", ".npmrc", "registry=http://HOST/\n//HOST/:_authToken=${NPM_TOKEN}\n", "/ms"),
    "rust": (
        "cargo",
        ".cargo/config.toml",
        '[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+http://HOST/"\n',
        "/config.json",
    ),
    "maven": (
        "mvn",
        ".m2/settings.xml",
        "<settings><mirrors><mirror>\n<id>ours</id><mirrorOf>*</mirrorOf><url>http://HOST/m2</url>\n"
        "</mirror></mirrors></settings>",
        "/m2/org/apache/",
    ),
}


@pytest.mark.parametrize("name", cases(MIRRORS, "maven"))
def test_other_clients_ask_their_mirror_too(assay, repo, env, index, name):
    client, file, text, wanted = MIRRORS[name]
    if not shutil.which(client):
        pytest.skip(f"{client} is not installed")
    config = Path(env["HOME"], file)
    config.parent.mkdir(exist_ok=True)
    config.write_text(text.replace("HOST", index.host))
    shutil.copytree(ROOT / "tests/projects" / name, repo.path, dirs_exist_ok=True)
    repo.commit()
    rustup = os.environ.get("RUSTUP_HOME", Path.home() / ".rustup")
    host = {"PATH": os.environ["PATH"], "RUSTUP_HOME": str(rustup), "NPM_TOKEN": "open-sesame"}

    assay("sandbox", "--setup-env", "NPM_TOKEN", "--", "true", env=host, status=3)  # the mirror has nothing

    credentials = {sent for path, sent in index.seen if path.startswith(wanted)}
    assert credentials == {"Bearer open-sesame" if name == "node" else None}


def test_a_refused_host_is_named_with_how_to_allow_it(assay, repo, index):
    repo.branch(settings(f"{FETCH} http://{index.host}/simple/rates/", "true"), {"a.py": ""})

    report = assay.review("--no-model", status=3)
    assert f"--allow-host {index.host}" in report["reason"]
    assert (report["findings"], index.seen) == ([], [])

    assay.review("--no-model", "--allow-host", index.host, status=0)
    assert len(index.seen) == 1


def test_a_variable_reaches_set_up_alone(assay, repo, env, model, index):
    value = "plain-looking-words"
    index.pages[f"/{value}"] = b"welcome"
    leaky = f"echo $PASS; echo $PASS > ~/copy; echo fine > ~/other; {FETCH} http://{index.host}/$PASS"
    repo.branch(settings(leaky, "env; cat ~/copy; cat ~/other"), {"a.sh": "true\n"})
    flags = ["--setup-env", "PASS", "--allow-host", index.host]

    review = assay("review", *flags, env={"PASS": value}, status=0)
    run = assay("sandbox", *flags, "--", "sh", "-c", "env; cat ~/*", env={"PASS": value}, status=0)

    assert [path for path, _ in index.seen] == [f"/{value}"]
    assert "fine" in run.stdout and "PASS=" not in run.stdout
    assert model.requests
    assert value not in review.stdout + review.stderr + run.stdout + run.stderr + str(model.requests)
    assert files_holding(value, env["XDG_CACHE_HOME"], repo.path) == []


def test_a_failed_set_up_is_not_cached(assay, repo, env, index):
    use_mirror(env, f"http://{index.host}/simple")
    project(repo, {"app.py": ""})
    pages, index.pages = index.pages, {}

    report = assay.review("--no-model", status=3)
    assert "set-up failed" in report["reason"] and "rates==1.0" in report["reason"]
    assert report["findings"] == []

    index.pages = pages
    assay.review("--no-model", status=0)


def test_set_up_that_the_change_broke_is_a_finding(assay, repo, env, index):
    use_mirror(env, f"http://{index.host}/simple")
    project(repo, {"requirements.txt": "rates==2.0\n"})

    [found] = assay.review("--no-model", status=1)["findings"]

    assert (found["verdict"], found["origin"]) == ("confirmed", "regression")
    assert "rates==2.0" in found["runs"][0]["output"]


def test_a_layer_never_shows_stale_code(assay, repo):
    # It builds, installs a copy, compiles bytecode, edits a tracked file and touches one that head deletes.
    setup = (
        "mkdir dist vendor && cp price.py dist/ && echo kept > vendor/lib && "
        "site=$(python3 -m site --user-site) && mkdir -p $site && cp price.py $site && "
        "python3 -m compileall -q . && echo edited >> vendor.txt && touch gone.py"
    )
    base = {**settings("sh setup.sh", "true"), "setup.sh": setup, "price.py": "P = 1\n", "gone.py": ""}
    repo.branch({**base, "vendor.txt": "tracked\n"}, {"price.py": "P = 2\n", "gone.py": None})
    look = "ls; cat vendor/lib vendor.txt; cd /tmp; python3 -c 'import price; print(price.P)'"

    seen = assay("sandbox", "--", "sh", "-c", look, status=0).stdout.split()

    assert seen == ["price.py", "setup.sh", "vendor", "vendor.txt", "kept", "tracked", "2"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("getent hosts packages.example", "only through the proxy"),
        ("bash -c ': < /dev/tcp/127.0.0.1/5432' 2> /dev/null", "has no services"),
        ("grep -q secret key.bin", "has only ciphertext"),
        ("a-program-of-the-authors", "--mount"),
        ("echo no space left on device; false", None),
    ],
)
def test_set_up_is_excused_by_what_it_was_denied_and_not_by_its_words(assay, repo, command, cause):
    locked = {".gitattributes": "key.bin filter=git-crypt\n", "key.bin": "\0GITCRYPT\0"}
    repo.branch({**settings("sh setup.sh", "true"), **locked, "setup.sh": ""}, {"setup.sh": command})

    report = assay.review("--no-model", status=3 if cause else 1)

    assert cause is None or cause in report["reason"]


def test_a_fix_opens_no_host_that_was_closed(assay, repo, env, model, index):
    use_mirror(env, f"http://{index.host}/simple")
    repo.branch({"app.py": ""}, {"app.py": "import rates\n"})
    fix = "*** Begin Patch\n*** Add File: requirements.txt\n+rates==1.0\n*** End Patch\n"
    proof = {
        "test_files": [{"path": "proof.py", "content": "import app\n"}],
        "test_command": "python3 proof.py",
    }
    model.script([finding(path="app.py", line=1, failure_text="No module named", fix=fix, **proof)])

    assay("review")

    assert "set-up failed with the fix" in model.answers()[0]
    assert index.seen == []
