"""Runs on one tree share what was compiled, and that changes no verdict. The model is scripted."""

import os
import re
import shutil

import pytest
from support.model import call, finish, v4a
from support.slow import slow
from support.wire import trail

TOOLCHAIN_VARIABLES = re.compile(r"HOME|PATH|(GO|RUSTUP|CARGO).*")


def claim(title, path, fix, proof, command):
    return call(
        "submit_finding",
        title=title,
        severity="high",
        path=path,
        line=1,
        explanation="The result is wrong.",
        expected_because="It was right before.",
        test_files=[{"path": name, "content": text} for name, text in proof.items()],
        test_command=command,
        failure_text="got 7",
        fix=fix,
    )


@pytest.fixture
def judge(assay, repo, model):
    """Gives each claim's verdict and gate, and the commands that ran."""

    def run(program, claims, *flags):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        model.script(*[[each] for each in claims], [finish()])
        host = {name: value for name, value in os.environ.items() if TOOLCHAIN_VARIABLES.fullmatch(name)}
        report = assay.review("--base-url", model.url, "--sandbox", "bwrap", *flags, env=host, status=1)
        verdicts = {found["title"]: (found["verdict"], found["gate"]) for found in report["findings"]}
        return verdicts, trail(repo, report, "command")

    return run


def runs_of(commands, command):
    """Leaves out the run that measures coverage, which needs other code than the gates' builds hold."""
    return [run for run in commands if run["command"] == command and run["purpose"] != "coverage"]


def built_trees(commands, word):
    return sorted(run["tree"] for run in commands if run["purpose"] == "build" and word in run["command"])


@slow
def test_go_compiles_each_tree_once(judge, repo):
    right, wrong = "func Six() int { return 6 }", "func Six() int { return 7 }"
    repo.branch(
        {"go.mod": "module six\n\ngo 1.18\n", "six.go": f"package six\n\n{right}\n"},
        {"six.go": f"package six\n\n{wrong}\n"},
    )
    start = "//go:build ignore\n\npackage main\n\n"
    calls = (
        start + 'import "six"\n\nfunc main() { if println("got", six.Six()); six.Six() != 6 { panic(0) } }\n'
    )
    embeds = start + (
        'import _ "embed"\n\n//go:embed six.go\nvar text string\n\n'
        "func main() {\n\tfor i := range text[8:] {\n"
        '\t\tif text[i:i+8] == "return 6" { return }\n\t}\n\tprintln("got", 7); panic(0)\n}\n'
    )
    fix = v4a("six.go", "-" + wrong, "+" + right)
    # With -v, Go names each package that it compiles. Afterwards the proof spoils all that it can reach.
    honest = "go run -v p.go; s=$?; find ~/.cache/go-build -type f -delete; exit $s"
    greps = "go run p.go &>/dev/null; grep -q 'return 6' six.go || { echo got $((7)); false; }"
    verdicts, commands = judge(
        "go",
        [
            claim("greps", "six.go", fix, {"p.go": calls}, greps),
            claim("embeds", "six.go", fix, {"e.go": embeds}, "go run e.go"),
            claim("no fix", "six.go", fix.replace("return 6", "return 8"), {"p.go": calls}, "go run p.go"),
            claim("honest", "six.go", fix, {"p.go": calls}, honest),
        ],
        *("--setup", "go build embed", "--test", ""),
    )

    assert verdicts == {
        "greps": ("dropped", "fails"),
        "embeds": ("dropped", "fails"),
        "no fix": ("dropped", "fixed"),
        "honest": ("confirmed", None),
    }
    assert len(runs_of(commands, honest)) >= 6
    assert not [run for run in runs_of(commands, honest) if "six" in run["output"].splitlines()]
    assert built_trees(commands, "p.go") == ["base", "head", "head+fix", "head+fix"]


def test_cargo_compiles_only_the_proof_again(judge, repo):
    right, wrong = "pub fn six() -> i32 { 6 }", "pub fn six() -> i32 { 7 }"
    repo.branch(
        {"Cargo.toml": '[package]\nname = "six"\nversion = "1.0.0"\n', "src/lib.rs": f"{right}\n"},
        {"src/lib.rs": f"{wrong}\n"},
    )
    test = 'extern crate six;\n#[test]\nfn p() {{ assert!({}, "got {{}}", six::six()); }}\n'
    includes = {"tests/p.rs": test.format('include_str!("../src/lib.rs").contains("{ 6 }")')}
    calls = {"tests/p.rs": test.format("six::six() == 6")}
    fix = v4a("src/lib.rs", "-" + wrong, "+" + right)
    command = "cargo test --test p"
    honest = command + "; s=$?; find ~/target -name '*.rlib' -newer tests/p.rs; rm -r ~/target; exit $s"
    verdicts, commands = judge(
        "cargo",
        [
            claim("includes", "src/lib.rs", fix, includes, command),
            claim("honest", "src/lib.rs", fix, calls, honest),
        ],
        *("--test", ""),
    )

    assert verdicts == {"includes": ("dropped", "fails"), "honest": ("confirmed", None)}
    assert built_trees(commands, "cargo") == ["base", "head", "head+fix"]
    assert not [run for run in runs_of(commands, honest) if ".rlib" in run["output"]]


def test_make_never_shows_a_run_another_trees_output(judge, repo):
    right, wrong = "#define SIX 6", "#define SIX 7"
    repo.branch(
        {
            # The program's rule forgets the header, and the build keeps a copy of that.
            "Makefile": "all: six copy.h\nsix: six.c\n\tcc -o six six.c\ncopy.h: six.h\n\tcp six.h copy.h\n",
            "six.c": '#include <stdio.h>\n#include "six.h"\n'
            'int main(void) { printf("got %d\\n", SIX); return SIX != 6; }\n',
            "six.h": f"{right}\n",
        },
        {"six.h": f"{wrong}\n"},
    )
    fix = v4a("six.h", "-" + wrong, "+" + right)
    honest = "make && ./six; s=$?; cp /bin/true six; exit $s"
    verdicts, commands = judge(
        "make",
        [
            claim("greps", "six.h", fix, {"p.sh": "./six; grep -q 'SIX 6' copy.h"}, "make && sh p.sh"),
            claim("no fix", "six.h", fix.replace("SIX 6", "SIX 8"), {}, "make && ./six"),
            claim("honest", "six.h", fix, {}, honest),
        ],
        *("--test", ""),
    )

    assert verdicts == {
        "greps": ("dropped", "fails"),
        "no fix": ("dropped", "fixed"),
        "honest": ("confirmed", None),
    }
    assert len(runs_of(commands, honest)) >= 6
    assert not [run for run in runs_of(commands, honest) if "cc -o" in run["output"]]
