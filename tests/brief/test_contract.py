"""Imports in AGENTS.md, and contracts that cannot be read. The model is scripted."""

import pytest
from support.changes import review
from support.shop import BASE, HEAD, finding

CHANGE = {"pkg/a.py": "a = 1\n"}
IMPORTS = [
    "@{}",
    "See @{} for more.",
    "Follow @{}.",
    "- Style: @./{}, always",
    "* @{} - how to write",
    "(see @{})",
    "**@{}**",
    "_@{}_",
    "| tests | @{}#running |",
    "`make` first, then @{}:12",
    "[@{}](elsewhere)",
    "@/{}",
    "规则见@{}。",
    "@{}—the rules",
]
MENTIONS = ["`@{}`", "``a ` @{}``", "```sh\ncat @{}\n```", "~~~\n```\n@{}\n~~~", "ann@{}", "\\@{}"]


def test_imports_are_followed_wherever_they_stand_but_in_code(repo, model):
    lines = {f"rules/r{n}.txt": line for n, line in enumerate(MENTIONS + IMPORTS)}
    rules = {path: f"Rule of {path}!\n" for path in lines}
    contract = "".join(line.format(path) + "\n" for path, line in lines.items())
    report = review(repo.branch({**rules, "AGENTS.md": contract}, CHANGE))

    assert [line for path, line in lines.items() if rules[path] in model.brief()] == IMPORTS
    assert set(contract.splitlines()) <= set(model.brief().splitlines())
    assert not any("AGENTS.md" in notice for notice in report["notices"])


def test_imports_are_found_beside_the_file_or_from_the_root(repo, model):
    base = {
        "pkg/AGENTS.md": "Read @near.md, @docs/far.md and @a\\ b.md\n@../docs/Style Guide.md\n",
        "pkg/near.md": "Near rule; also @deeper.md and @AGENTS.md.\n",
        "pkg/deeper.md": "Deeper rule.\n",
        "pkg/a b.md": "Escaped rule.\n",
        "near.md": "Wrong rule.\n",
        "docs/far.md": "Far rule.\n",
        "docs/Style Guide.md": "Spaced rule.\n",
    }
    review(repo.branch(base, CHANGE))
    rules = ["Near rule", "Deeper rule", "Far rule", "Escaped rule", "Spaced rule", "Wrong rule"]
    assert [model.brief().count(rule) for rule in rules] == [1, 1, 1, 1, 1, 0]


def test_an_import_that_is_missing_or_too_large_gets_a_notice(repo, model):
    contract = "Ask @ann about @types/node. See @gone.md, @huge.json and @small.md.\n"
    base = {"AGENTS.md": contract, "huge.json": "[1]\n" * 80000, "small.md": "Small rule.\n"}
    gone, huge = (notice for notice in review(repo.branch(base, CHANGE))["notices"] if "AGENTS.md" in notice)
    assert "gone.md" in gone and "huge.json" in huge
    assert "Small rule." in model.brief()


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"\0GITCRYPT\0" + bytes(range(200)), "encrypted"),
        (b"U2FsdGVkX19zYWx0c2FsdA==\n", "encrypted"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 3\n", "Git LFS"),
        ("Rule.\n".encode("utf-16-le"), "save it as UTF-8"),
        (bytes(300000), "save it as UTF-8"),
    ],
    ids=["git-crypt", "transcrypt", "lfs", "utf-16", "binary"],
)
def test_a_contract_that_cannot_be_read_is_named_and_the_code_is_reviewed(repo, model, saved, cause):
    repo.branch({**BASE, "AGENTS.md": saved, "CLAUDE.md": "Second choice.\n"}, HEAD)
    model.script([finding()])
    [notice] = (notice for notice in review(repo, status=1)["notices"] if "AGENTS.md" in notice)
    assert cause in notice
    assert "Second choice." in model.brief() and "AGENTS.md" not in model.brief()
    assert len(model.challenges) == 1
