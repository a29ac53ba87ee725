"""The members of a workspace, installed by the real npm. They need nothing from a registry."""

import json
import os
import shutil

import pytest

BUILD = "mkdir -p dist && cp source.js dist/index.js"
FILES = {
    "package.json": json.dumps({"private": True, "workspaces": ["packages/*"]}),
    "packages/lib/package.json": json.dumps(
        {"name": "lib", "version": "1.0.0", "main": "dist/index.js", "scripts": {"prepare": BUILD}}
    ),
    "packages/lib/source.js": "exports.two = 2;\n",
    "packages/app/package.json": json.dumps({"name": "app", "dependencies": {"lib": "1.0.0"}}),
    "packages/app/two.test.js": 'require("node:assert").equal(require("lib").two, 2);\n',
}


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_a_member_is_tested_against_a_fresh_build_of_its_dependency(assay, repo):
    repo.branch(FILES, {"packages/lib/source.js": "exports.two = 3;\n"})

    report = assay.review("--no-model", "--sandbox", "bwrap", env={"PATH": os.environ["PATH"]}, status=1)

    [found] = report["findings"]
    assert (found["verdict"], found["origin"]) == ("confirmed", "regression")
    assert any("3 == 2" in run["output"] for run in found["runs"])
