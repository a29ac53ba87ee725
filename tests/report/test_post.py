"""`assay post`, against a loopback stand-in for GitHub. The reviews come from a scripted model."""

import json
import shutil
import time

import pytest
from support.github import TOKEN, GitHub, Refusal
from support.markdown import HOSTILE, assert_inert
from support.model import Raw, finish, v4a
from support.shop import BASE, HEAD, PRICES, TOTAL_BUG, finding, postage_finding
from support.slow import slow

POSTAGE_BUG = PRICES.replace("-ge", "-gt")
PADDING = "".join(f"# {number}\n" for number in range(9))
TOTAL_FIX = ["-    echo $(($1 + 6))", "+    echo $(($1 * 4))"]
DEAD_MODEL = Raw(lambda handler, _: handler.reply(401, {"error": {"message": "no such key"}}))


@pytest.fixture
def github(repo):
    server = GitHub(repo)
    yield server
    server.close()


@pytest.fixture
def post(assay, github):
    def run(*arguments, status=0, env=None):
        done = assay("post", "--pr", 7, *arguments, status=status, env={**github.env, **(env or {})})
        assert TOKEN not in done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def review(assay, repo, model):
    def run(*findings, fresh=False, turn=None, flags=()):
        """`fresh` forgets every stored run first, as a new runner has."""
        if fresh:
            shutil.rmtree(repo.path / ".git/assay")
        model.script(turn or [*findings, finish()])
        return assay.review(*flags)

    return run


def fixed(items):
    return ["**Fixed**" in item["body"] for item in items]


def test_one_review_with_evidence_and_suggestions_then_nothing_more(
    assay, shop, github, review, post, tmp_path
):
    review(finding(), postage_finding())
    planned = json.loads(post("--dry-run", env={"GITHUB_TOKEN": ""}).stdout)
    assert github.writes == []

    event = tmp_path / "event.json"
    event.write_text('{"pull_request": {"number": 7}}')
    env = {**github.env, "GITHUB_EVENT_PATH": str(event), "GITHUB_TOKEN": "", "GH_TOKEN": TOKEN}
    assert "2 new findings" in assay("post", env=env, status=0).stdout
    assert github.writes == [("POST", "/issues/7/comments"), ("POST", "/pulls/7/reviews")]
    assert [request["body"]["body"] for request in planned] == [github.summary, github.reviews[0]["body"]]

    total, postage = github.comments
    assert {"sh proof.sh\n", "got 9\n"} <= set(assert_inert(total["body"], markers=1).code)
    assert (github.accept_suggestion(total), github.accept_suggestion(postage)) == (POSTAGE_BUG, TOTAL_BUG)
    assert "2 confirmed bugs" in github.summary

    assert "was up to date" in post().stdout
    assert len(github.writes) == 2


def test_a_fresh_runner_repeats_nothing_and_reports_only_what_is_new(shop, github, review, post):
    github.login = "maintainer"
    review(finding())
    post()
    shop.commit({"prices.sh": "# Prices.\n" + HEAD["prices.sh"]})
    wider = v4a("prices.sh", "-total() {", TOTAL_FIX[0], "+total() { # in euros", "+    echo $((4 * $1))")
    review(finding(title="wrong sum", test_command="sh ./proof.sh", fix=wider), postage_finding(), fresh=True)
    post()

    assert ["postage" in comment["body"] for comment in github.comments] == [False, True]
    assert fixed(github.comments) == [False, False]
    assert "wrong sum" in github.summary and ("PATCH", "/issues/comments/3000000000") in github.writes


def test_only_a_fixed_bug_is_marked_as_fixed(shop, github, review, post):
    review(finding(), postage_finding())
    post()

    # The faulty lines move to another file, and the model overlooks them.
    shop.commit({"prices.sh": ". ./lib.sh\n", "lib.sh": HEAD["prices.sh"]})
    review(fresh=True)
    post()
    assert fixed(github.comments) == [False, False]
    assert github.summary.count("- Open: ") == 2

    shop.commit({"lib.sh": POSTAGE_BUG})
    for blind, words in [
        ({"turn": DEAD_MODEL}, "Incomplete"),
        ({"flags": ["--no-model"]}, "no model looked"),
        ({"flags": ["--skip", "prices.sh"]}, "Not read"),
    ]:
        review(fresh=True, **blind)
        post()
        assert fixed(github.comments) == [False, False] and words in github.summary

    review(fresh=True)
    assert "1 marked as fixed" in post().stdout
    assert fixed(github.comments) == [True, False]
    assert "got 9\n" in assert_inert(github.comments[0]["body"], markers=1).code
    writes = len(github.writes)
    post()
    assert len(github.writes) == writes and len(github.reviews) == 1

    shop.commit({"prices.sh": HEAD["prices.sh"], "lib.sh": None})
    review(finding(), postage_finding(), fresh=True)
    post()
    assert fixed(github.comments) == [True, False, False]


def test_a_passing_proof_marks_a_bug_whose_lines_remain(shop, github, review, post):
    review(finding())
    post()
    shop.commit({"prices.sh": HEAD["prices.sh"] + "total() { echo $(($1 * 4)); }\n"})
    review()
    post()
    assert "where its test passes" in github.comments[0]["body"] and "### Fixed" in github.summary


def test_a_broken_suite_is_reported_once_and_fixed_when_green(repo, github, review, post):
    repo.branch(BASE, {"prices.sh": PRICES.replace("* 4", "* 5")})
    for text, marked in [
        (None, False),
        ("# Prices.\n" + PRICES.replace("* 4", "* 6"), False),
        (PRICES + "\n", True),
    ]:
        repo.commit({"prices.sh": text} if text else {})
        review(flags=["--no-model"])
        post()
        assert fixed(github.comments) == [marked]


# name -> (head's prices.sh, the lines of the fix, whether a suggestion gives the verified bytes)
FIXES = {
    "insertion": (TOTAL_BUG, [" total() {", "+    echo $(($1 * 4)); return"], True),
    "deletion": (PRICES + "total() { echo $(($1 + 6)); }\n", ["-total() { echo $(($1 + 6)); }"], True),
    "range with a fence": (TOTAL_BUG, ["-total() {", TOTAL_FIX[0], "+total() { # ```", TOTAL_FIX[1]], True),
    "two hunks": (TOTAL_BUG + PADDING + "x=1\n", [*TOTAL_FIX, "@@", "-x=1", "+x=2"], False),
    "no last newline": (
        PRICES + "total() { echo $(($1 + 6)); }",
        ["-total() { echo $(($1 + 6)); }", "+:"],
        False,
    ),
    "crlf": (TOTAL_BUG.replace("6))\n", "6)) #\r\n"), [line + " #" for line in TOTAL_FIX], False),
    "beyond the diff": (TOTAL_BUG, [*TOTAL_FIX, "@@", " postage() {", "+    : && :"], False),
}


@pytest.mark.parametrize("name", FIXES)
def test_a_suggestion_is_the_verified_fix_or_is_not_made(assay, repo, github, review, post, name):
    text, lines, suggested = FIXES[name]
    repo.branch(BASE, {"prices.sh": text})
    review(finding(fix=v4a("prices.sh", *lines)))
    post()

    [comment] = github.comments
    assert ("```suggestion" in comment["body"], "```diff" in comment["body"]) == (suggested, not suggested)
    if suggested:
        accepted = github.accept_suggestion(comment)
        assay("apply", status=0)
        assert accepted == repo.read("prices.sh")


def test_a_finding_outside_the_diff_goes_into_the_body_and_is_marked_there(repo, github, review, post):
    base = {**BASE, "prices.sh": TOTAL_BUG.replace("+ 6", "* ${EACH:-4}") + ". ./shop.sh\n", "shop.sh": ":\n"}
    repo.branch(base, {"shop.sh": "[ -e proof.sh ] && EACH=3 || :\n"})
    review(finding(fix=v4a("prices.sh", "-    echo $(($1 * ${EACH:-4}))", TOTAL_FIX[1])))
    post()
    post()
    [body] = [item["body"] for item in github.reviews]
    assert github.comments == [] and "got 9" in body

    repo.commit({"shop.sh": "true\n"})
    review()
    post()
    assert fixed(github.reviews) == [True]


def test_a_refused_comment_falls_back_to_the_body(shop, github, review, post):
    github.faults = [
        ("POST", "/reviews", lambda _: Refusal(422, "Unprocessable", ["Diff is too large"]).reply)
    ]
    review(finding())
    assert "Diff is too large" in post().stderr
    post()
    [posted] = github.reviews
    assert github.comments == [] and "got 9" in posted["body"] and "```diff" in posted["body"]


def test_markers_count_only_at_the_start_of_our_own_comments_on_any_page(shop, github, review, post):
    review(finding())
    summary, posted = (request["body"] for request in json.loads(post("--dry-run").stdout))
    for items, body in (
        (github.conversation, summary["body"]),
        (github.comments, posted["comments"][0]["body"]),
    ):
        for _ in range(120):
            github.add(items, body, login="stranger")
    github.add(github.comments, "Quoting:\n" + posted["comments"][0]["body"])
    post()
    post()
    assert github.writes == [("POST", "/issues/7/comments"), ("POST", "/pulls/7/reviews")]

    elsewhere = GitHub(shop)
    github.link_origin = elsewhere.origin
    assert "the token goes nowhere else" in post(status=3).stderr
    elsewhere.close()
    assert elsewhere.requests == []


def test_an_apps_token_is_told_to_name_its_author(shop, github, review, post):
    github.login = "helper[bot]"
    review(finding())
    assert "--author 'helper[bot]'" in post().stderr
    post("--author", "helper[bot]")
    assert len(github.writes) == 2


def test_rate_limits_are_waited_out_and_a_lost_answer_repeats_nothing(shop, github, review, post):
    def spent(seconds):
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + seconds)}
        return lambda _: Refusal(403, "API rate limit exceeded", headers=headers).reply

    review(finding())
    github.faults = [
        ("GET", "/files", spent(-5)),
        ("POST", "/comments", lambda _: Refusal(429, "Slow down", headers={"Retry-After": "1"}).reply),
        ("POST", "/reviews", lambda handle: handle() and None),
    ]
    assert post().stderr.count("waiting 1 s") == 2
    assert (len(github.reviews), len(github.comments), len(github.conversation)) == (1, 1, 1)

    github.faults = [("GET", "/7", spent(3000))]
    assert "rate limit is spent" in post(status=3).stderr


@slow
def test_many_huge_hostile_findings_fit_and_stay_text(shop, github, review, post, tmp_path):
    report = review(finding())
    noise = " ".join(HOSTILE) + "@ ` é" * 2500
    fields = dict.fromkeys(["explanation", "expected_because", "reason", "test_command", "diff"], noise)
    fields["test_files"] = [{"path": f"proof{number}", "content": noise} for number in range(4)]
    fields["runs"] = [{"gate": "fails", "tree": "head", "exit": 1, "output": noise}]
    report["findings"] = [
        {
            **report["findings"][0],
            **fields,
            "id": f"{number:08x}",
            "title": f"{atom} {number}",
            "line": 3 + number % 2 * 99,
        }
        for number, atom in enumerate(HOSTILE)
    ]
    report |= {"status": "incomplete", "reason": noise, "notices": [noise] * 12}
    (tmp_path / "review.json").write_text(json.dumps(report))
    post(tmp_path / "review.json")
    post(tmp_path / "review.json")

    assert len(github.writes) == 2 and len(github.comments) == (len(HOSTILE) + 1) // 2
    assert "For lack of room" in assert_inert(github.summary, markers=1).prose
    assert "Incomplete" in assert_inert(github.reviews[0]["body"], markers=len(HOSTILE) // 2).prose
    for comment in github.comments:
        assert_inert(comment["body"], markers=1)


def test_what_cannot_be_posted_is_refused_with_its_remedy(assay, shop, github, review, post):
    assert "assay review" in post(status=2).stderr
    review(finding())
    read_only = ("POST", "/comments", lambda _: Refusal(403, "Resource not accessible by integration").reply)
    github.faults = [read_only]
    for arguments, env, status, remedy in [
        ([], {}, 3, "pull-requests: write"),
        ([], {"GITHUB_TOKEN": ""}, 2, "set GITHUB_TOKEN"),
        ([], {"GITHUB_TOKEN": "wrong"}, 3, "check GITHUB_TOKEN"),
        ([], {"GITHUB_REPOSITORY": ""}, 2, "--repo OWNER/NAME"),
        (["--repo", "acme/.."], {}, 2, "OWNER/NAME"),
        (["--pr", "#7"], {}, 2, "number"),
        (["--pr", "8"], {}, 3, "check --repo and --pr"),
    ]:
        assert remedy in post(*arguments, env=env, status=status).stderr
    assert "--pr NUMBER" in assay("post", env=github.env, status=2).stderr

    github.add(github.conversation, '<!-- assay {"summary":true,"format":2} -->\n')
    assert "newer assay" in post(status=2).stderr
    shop.commit()
    assert "nothing was posted" in post(status=2).stderr
    assert len(github.writes) == 1
