"""`make demo` still shows what it promises. Its model is a replay."""

import subprocess

from support.assay import BINARY, ROOT


def test_the_demo_confirms_two_bugs_and_drops_one_claim(env, tmp_path):
    demo = [ROOT / "tests/demo/run", BINARY, tmp_path / "demo", "--sandbox", "bwrap"]
    done = subprocess.run(demo, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for part in "This is a replay", "2 confirmed bugs; 1 dropped.", "got 400", "*** Begin Patch":
        assert part in done.stdout
