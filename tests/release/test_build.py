"""Building with other versions of the libraries than this machine has."""

import os
import subprocess

import pytest
from support.assay import ROOT

# The one declaration that Nettle 4 changed for us, over the headers of whichever version is installed.
NETTLE = {
    3: "void sha256_digest(struct sha256_ctx *, size_t, uint8_t *);",
    4: "void sha256_digest(struct sha256_ctx *, uint8_t *);",
}


def make(folder, target, *variables, **env):
    command = ["make", "-s", "-C", ROOT, f"BUILD={folder}", "CI=true", *variables, f"{folder}/{target}"]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


@pytest.mark.parametrize("major", NETTLE)
def test_hashing_compiles_with_either_nettle(tmp_path, major):
    (tmp_path / "nettle").mkdir()
    (tmp_path / "nettle/version.h").write_text(f"#define NETTLE_VERSION_MAJOR {major}\n")
    (tmp_path / "nettle/sha2.h").write_text(
        f"#include_next <nettle/sha2.h>\n#undef sha256_digest\n{NETTLE[major]}\n"
    )
    done = make(tmp_path, "util/hash.o", f"CFLAGS=-isystem {tmp_path}")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("version, builds", [("1.1.0", False), ("1.4.0", True), ("1.10.0", True)])
def test_an_old_libgit2_is_named(tmp_path, version, builds):
    (tmp_path / "libgit2.pc").write_text(f"Name: libgit2\nDescription: a stand-in\nVersion: {version}\n")
    done = make(tmp_path, "util/span.o", "CFLAGS=", PKG_CONFIG_PATH=str(tmp_path))
    assert (done.returncode == 0) == builds
    assert (f"needs libgit2 1.4 or later, and found {version}" in done.stderr) != builds
