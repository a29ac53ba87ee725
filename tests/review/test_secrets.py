"""Real secrets stay hidden, made-up ones stay as written, and added ones are named. The model is scripted."""

import json
import re

import pytest
from support.changes import review
from support.model import call, v4a
from support.shop import BASE, HEAD, PRICES, finding

# Joined here, so that no scanner finds a key in this file.
REAL, OTHER, MADE_UP = ("".join(["q7Zk", middle, "x9Rb2LmV0tJw"]) for middle in ["4Hp8", "6Fw1", "3Dg5"])
TOTAL = ["-    echo $(($1 + 6))", "+    echo $(($1 * 4))"]


def stored(repo):
    files = (path for path in repo.path.glob(".git/assay/**/*") if path.is_file())
    return "".join(path.read_text(errors="replace") for path in files)


def needing(key, *more, **changes):
    """A finding whose proof shows the bug only if `key` reaches it whole."""
    lines = [f"API_KEY={key}", *more, f'[ "${{#API_KEY}}" = {len(key)} ] || exit 0']
    proof = "\n".join([*lines, '. ./prices.sh; echo "got $(total 3)"; [ "$(total 3)" = 12 ]\n'])
    return finding(test_files=[{"path": "proof.sh", "content": proof}], **changes)


def key_notices(report):
    return [notice.split()[0] for notice in report["notices"] if "looks like a key" in notice]


def test_made_up_keys_are_run_stored_replayed_and_applied(assay, shop, model):
    added = f"    TOKEN={MADE_UP}"
    model.script([needing(MADE_UP, fix=v4a("prices.sh", *TOTAL, f"+{added}"))])
    report = assay.review(status=1)
    folder = shop.run_folder(report)

    assert added in report["patch"] and "REDACTED" not in json.dumps(report)
    assert f"API_KEY={MADE_UP}" in json.dumps(model.reviews[-1])
    replayed = assay.review("--replay", folder / "events.jsonl", status=1)
    assert replayed["findings"][0]["id"] == report["findings"][0]["id"]
    assert assay.review(status=1)["patch"] == report["patch"]
    assay("verify", status=1)
    assay("apply", status=0)
    assert added in shop.read("prices.sh")


def test_a_fix_that_moves_a_real_key_does_not_reveal_it(assay, repo, model):
    line = f"API_KEY={REAL}\n"
    repo.branch({**BASE, "prices.sh": line + PRICES}, {"prices.sh": line + HEAD["prices.sh"]})

    def move_the_tag(_):
        tag = model.answers()[0].splitlines()[0].partition("=")[2]
        return [finding(fix=v4a("prices.sh", *TOTAL, f"+    : {tag}"))]

    model.script([call("read", path="prices.sh")], move_the_tag)
    done = assay("review", status=1)
    assert REAL not in json.dumps(model.requests) + stored(repo) + done.stdout + done.stderr
    assay("apply", status=0)
    assert f"    : {REAL}\n" in repo.read("prices.sh")


def test_a_key_is_hidden_where_its_name_is_absent(assay, repo, model):
    base = {**BASE, "keys.sh": f"API_KEY={REAL}\n", "old.sh": f"TOKEN={OTHER}\n"}
    repo.branch(base, {**HEAD, "old.sh": None, "use.sh": f"connect {REAL} {OTHER}\n"})
    printing = call("shell", command="cut -d= -f2 keys.sh")
    model.script([printing], [needing(MADE_UP, "cut -d= -f2 keys.sh")])
    done = assay("review", status=1)
    seen = json.dumps(model.requests) + stored(repo) + done.stdout + done.stderr
    assert "[REDACTED:" in model.answers()[0] and MADE_UP in seen
    assert REAL not in seen and OTHER not in seen


def test_commands_do_not_print_a_key_from_deep_in_the_tree(assay, repo, model):
    filler = {f"lib/{number}.sh": f"echo {number}\n" for number in range(300)}
    repo.branch({**BASE, **filler, "z.sh": f"API_KEY={REAL}\n"}, HEAD)
    model.script([call("shell", command="cut -d= -f2 z.sh")], [finding()])
    assay.review(status=1)
    assert "[REDACTED:" in model.answers()[0] and REAL not in json.dumps(model.requests) + stored(repo)


@pytest.mark.parametrize("source", ["review", "file"])
def test_a_tag_is_restored_although_another_file_names_the_key(assay, repo, model, source):
    line = f"# old_{REAL}_1\n"
    base = {**BASE, "keys.sh": f"API_KEY={REAL}\n", "prices.sh": line + PRICES}
    repo.branch(base, {"prices.sh": line + HEAD["prices.sh"]})

    def copy_the_tag(_):
        tag = re.search(r"\[REDACTED:\w+\]", model.answers()[0])[0]
        return [finding(fix=v4a("prices.sh", *TOTAL, f"+    : {tag}"))]

    model.script([call("read", path="prices.sh")], copy_the_tag)
    report = assay.review(status=1)
    assert REAL not in stored(repo)
    repo.write({"fix.v4a": report["patch"]})
    assay("apply", *(["fix.v4a"] if source == "file" else []), status=0)
    assert f"    : {REAL}\n" in repo.read("prices.sh")


def test_our_own_key_is_hidden_even_in_what_the_model_writes(assay, shop, model):
    model.script([needing(MADE_UP, f": {REAL}")])
    done = assay("review", "--format", "json", env={"DEPLOY_TOKEN": REAL}, status=1)
    assert REAL not in stored(shop) + done.stdout + done.stderr


def test_an_agent_may_make_keys_up_but_not_store_the_repositorys(assay, repo):
    repo.branch({**BASE, ".gitignore": ".env\n", "old.txt": REAL}, {**HEAD, "old.txt": None})
    repo.write({".env": f"TOKEN={OTHER}\n"})
    submitted = needing(MADE_UP, f"TOKEN={REAL}", f"SECRET={OTHER}", f": {OTHER}")
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": submitted}
    answer = assay("mcp", input=json.dumps(request) + "\n", status=0).stdout

    assert json.loads(answer)["result"]["content"][0]["text"].startswith("confirmed")
    assert MADE_UP in stored(repo)
    assert not any(key in stored(repo) + answer for key in [REAL, OTHER])


def test_an_added_key_is_named_by_its_place_and_does_not_block(repo, model):
    head = {
        "settings.py": f"DEBUG = True\n\nAPI_KEY = '{REAL}'\n",
        "deploy/prod.env": "USER=app\nDB_PASSWORD=Summer2024!\n",
        "tests/test_login.py": f"password = 'hunter2'\ntoken = '{OTHER}'\n",
    }
    repo.branch({"a.txt": "a\n"}, head)
    for flags in [], ["--no-model"], ["--skip", "deploy"]:
        report = review(repo, "--test", "", *flags)
        assert key_notices(report) == ["deploy/prod.env:2", "settings.py:3", "tests/test_login.py:2"]
    assert not any(key in stored(repo) + json.dumps(model.requests) for key in [REAL, OTHER, "Summer2024"])


def test_a_key_that_base_has_is_no_news(repo):
    base = {"a.py": f"API_KEY = '{REAL}'\n", "b.py": f"x = 1\nTOKEN = '{OTHER}'\n", "kept.txt": MADE_UP}
    head = {"a.py": "", "b.py": f"TOKEN = '{OTHER}'  # moved\nx = 2\n"}
    head["c.yml"] = f"api_key: {REAL}\ncopied_token: {MADE_UP}\n"
    assert key_notices(review(repo.branch(base, head))) == []


def test_a_private_key_gets_one_notice_and_a_certificate_none(repo):
    def armoured(label):
        return f"-----BEGIN {label}-----\n" + f"{(REAL * 4)[:64]}\n" * 3 + f"-----END {label}-----\n"

    repo.branch({"a.txt": "a\n"}, {"key.pem": armoured("PRIVATE KEY"), "crt.pem": armoured("CERTIFICATE")})
    repo.git("reset", "-q", "HEAD~")
    assert key_notices(review(repo, "--worktree")) == ["key.pem:2"]
