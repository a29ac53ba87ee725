"""What set-up does with micromamba. A script stands in for it, so no test here needs conda-forge."""

import pytest

# It has the program `greet`, which also brings its own `sort` and `cat`, and the library `libmadeup`.
MICROMAMBA = r"""#!/bin/bash
while [ "$1" != --prefix ]; do shift; done
prefix=$2
shift 2
for word; do
    case $word in
    --dry-run | greet | libmadeup) ;;
    nodejs*) echo 'critical libmamba Download error (7) for repodata.json' >&2; exit 1 ;;
    *) echo "critical libmamba Could not solve for environment specs: $word" >&2; exit 1 ;;
    esac
done
[ "$1" = --dry-run ] && exit
mkdir -p "$prefix"/{bin,lib,include,conda-meta,etc/conda/activate.d}
cd "$prefix"
if [ "$1" = greet ]; then
    for name in greet sort cat; do printf '#!/bin/sh\necho conda %s\n' $name >bin/$name; done
    chmod +x bin/*
    echo '{"files": ["bin/greet", "bin/sort"]}' >conda-meta/greet-1.0-0.json
    echo 'export GREET_HOME=$CONDA_PREFIX' >etc/conda/activate.d/greet.sh
else
    echo 'int answer(void);' >include/madeup.h
    echo 'int answer(void) { return 42; }' |
        cc -shared -fPIC -xc - -Wl,-soname,libmadeup.so.1 -o lib/libmadeup.so.1
    ln -s libmadeup.so.1 lib/libmadeup.so
    echo 'not a library' >lib/libtinfo.so.6
fi
"""

WORKFLOW = """on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: sudo apt-get install -y libabsent-dev libmadeup-dev
      - run: make test
"""

PYTHON_TEST = "import unittest\n\nclass Test(unittest.TestCase):\n    def test_a(self):\n        import a\n"


@pytest.fixture(autouse=True)
def micromamba(tmp_path, env):
    program = tmp_path / "mamba" / "micromamba"
    program.parent.mkdir()
    program.write_text(MICROMAMBA)
    program.chmod(0o755)
    env["MAMBA_EXE"] = str(program)
    return program


def test_programs_and_libraries_are_found_and_hide_nothing_else(assay, repo, micromamba):
    repo.branch(
        {
            ".assay": "[assay]\ntools = greet\n",
            ".github/workflows/ci.yml": WORKFLOW,
            "Makefile": "test:\n\tcc a.c -lmadeup && ./a.out\n",
            "a.c": '#include <madeup.h>\n#include <stdio.h>\nint main(void) { printf("%d\\n", answer()); }\n',
        },
        {"README": ""},
    )
    script = f"""make -s test; greet; sort; echo host cat | cat
        python3 -c 'import ctypes; print(ctypes.CDLL("libmadeup.so.1").answer())'
        test -d "$GREET_HOME/bin" -a -z "$CONDA_PREFIX" -a ! -e {micromamba} -a ! -e ~/.tools/cache"""

    result = assay("sandbox", "--", "bash", "-c", script, status=0)

    assert result.stdout.splitlines() == ["42", "conda greet", "conda sort", "host cat", "42"]


def test_a_failed_download_is_quoted_and_not_blamed_on_the_change(assay, repo):
    repo.branch(
        {"a.js": "", "a.test.js": "require('node:test')('a', () => {})\n"}, {".nvmrc": "99\n", "a.js": "\n"}
    )

    report = assay.review("--no-model", status=3)

    assert report["findings"] == []
    assert "Download error (7) for repodata.json" in report["reason"]


def test_a_pin_that_conda_forge_lacks_neither_stops_the_tests_nor_blocks(assay, repo):
    repo.branch({"a.py": "", "test_a.py": PYTHON_TEST}, {".python-version": "3.99\n", "a.py": "A = 1\n"})
    assert assay.review("--no-model", status=0)["tests"]["passed"] == 1

    repo.commit({"a.py": "import new_in_python_3_99\n"})
    assert ".python-version asks for Python 3.99" in assay.review("--no-model", status=3)["reason"]
