"""What assay says where bubblewrap is missing or hindered. Wrappers stand in for AppArmor's rules."""

import shutil
import subprocess

import pytest
from support.assay import BINARY
from support.slow import slow

BWRAP = shutil.which("bwrap")
FORBIDDEN = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
POWERLESS = f'#!/bin/bash\nexec {BWRAP} "${{@/#--cap-add/--cap-drop}}"\n'
WORKING = f'#!/bin/sh\nexec {BWRAP} "$@"\n'


@pytest.fixture
def project(repo):
    return repo.branch({"a.sh": "true\n"}, {"a.sh": "true; true\n"}, "Say it twice")


@pytest.fixture
def programs(tmp_path):
    """Returns an environment whose PATH has the given bwrap, if any, and no QEMU unless `rest` has it."""

    def make(bwrap, rest=""):
        folder = tmp_path / "bin"
        folder.mkdir()
        for name in "git", "unshare":
            (folder / name).symlink_to(shutil.which(name))
        if bwrap:
            (folder / "bwrap").write_text(bwrap)
            (folder / "bwrap").chmod(0o755)
        return {"PATH": f"{folder}:{rest}"}

    return make


def test_the_report_says_that_qemu_is_unconfined(assay, project, microvm, programs):
    report = assay.review("--no-model", "--test", "sh a.sh", env=programs(FORBIDDEN, "/usr/bin"), status=0)
    (notice,) = [notice for notice in report["notices"] if "QEMU runs unconfined" in notice]
    assert "uid map: Permission denied; bubblewrap needs unprivileged user namespaces" in notice
    assert not any("--sandbox bwrap" in notice for notice in report["notices"])


@slow
def test_qemu_is_confined_without_capabilities(assay, project, microvm, programs):
    said = assay("sandbox", "--", "true", env=programs(POWERLESS, "/usr/bin"), status=0).stderr
    assert "unconfined" not in said and "--sandbox bwrap" not in said


def test_a_guest_without_capabilities_names_apparmor(assay, project, programs):
    done = assay("sandbox", "--", "true", env=programs(POWERLESS))
    assert done.returncode and "denied capabilities" in done.stderr
    assert "apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict" in done.stderr


@pytest.mark.parametrize(
    "bwrap, offer",
    [(WORKING, "; or use --sandbox bwrap"), (None, "; or install bubblewrap and use --sandbox bwrap"),
     (FORBIDDEN, ""), (POWERLESS, "")],
    ids=["working", "missing", "forbidden", "powerless"],
)  # fmt: skip
def test_bwrap_is_offered_only_where_it_would_work(assay, project, programs, bwrap, offer):
    said = assay("sandbox", "--sandbox", "microvm", "--", "true", env=programs(bwrap)).stderr
    assert said.endswith(f"if your distribution has it{offer}\n")


def test_bwrap_is_not_offered_on_an_old_kernel(project, env, programs):
    command = [
        shutil.which("setarch"),
        "--uname-2.6",
        BINARY,
        "sandbox",
        "--sandbox",
        "microvm",
        "--",
        "true",
    ]
    done = subprocess.run(
        command, cwd=project.path, env=env | programs(WORKING), capture_output=True, text=True
    )
    assert done.stderr.endswith("if your distribution has it\n")


def test_the_setting_that_forbids_namespaces_is_named(project, env):
    """Each user namespace has this limit to itself, so the machine's stays as it is."""
    script = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" sandbox -- true'
    command = ["unshare", "--map-root-user", "sh", "-c", script, BINARY]
    done = subprocess.run(command, cwd=project.path, env=env, capture_output=True, text=True)
    assert "`sudo sysctl user/max_user_namespaces=16384`; or use --sandbox microvm" in done.stderr
