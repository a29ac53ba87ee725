"""Fixtures for the end-to-end tests. Each test has its own home, cache, repository and scripted model."""

import pytest
from support import shop as shop_project
from support.assay import BINARY, SANITIZER_STATUS, WARM_CACHE, Assay
from support.model import Model
from support.network import DEAD_URL
from support.repo import Repo

collect_ignore = ["data", "demo", "projects"]


@pytest.fixture
def model():
    scripted = Model()
    yield scripted
    scripted.close()


@pytest.fixture
def env(tmp_path, model):
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        f"[assay]\nbaseUrl = {model.url}\nsandbox = bwrap\n"
    )
    return {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PATH": f"{BINARY.parent}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "ASSAY_BACKOFF_SECONDS": "0",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GITHUB_API_URL": DEAD_URL,
        "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
    }


@pytest.fixture
def microvm(env):
    """Makes the microVM the sandbox, with the cache that already has its kernel."""
    env["XDG_CACHE_HOME"] = str(WARM_CACHE)
    with open(f"{env['HOME']}/.gitconfig", "a") as config:
        config.write("sandbox = microvm\n")


@pytest.fixture
def repo(tmp_path, env):
    return Repo(tmp_path / "project", env)


@pytest.fixture
def shop(repo):
    """`repo`, holding the project of support/shop.py with its buggy branch checked out."""
    return repo.branch(shop_project.BASE, shop_project.HEAD, "Tidy the prices")


@pytest.fixture
def assay(repo, env):
    return Assay(repo.path, env)
