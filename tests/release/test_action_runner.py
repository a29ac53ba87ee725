"""How the action prepares a runner. Each program that would change this machine is a stand-in."""

import subprocess

import pytest
from support.assay import ROOT

LIFT = "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
UNLOAD = "apparmor_parser --remove /etc/apparmor.d/bwrap-userns-restrict"

# Stand-ins for Ubuntu's programs, as its AppArmor policy describes them. The machine's state is the files
# in the current folder. This sudo runs nothing.
UBUNTU = {
    "sysctl": "[ -e restricted ] && echo 1 || echo 0",
    "sudo": f"""shift; echo "$*" >>asked
        case $* in
        "{LIFT}") [ ! -e locked ] && rm restricted ;;
        "{UNLOAD}") [ ! -e locked ] && rm profile ;;
        tee*) cat >/dev/null ;;
        esac""",
    "bwrap": """[ -e broken ] && exit 1
        [ -e profile ] || { [ ! -e restricted ]; exit; }
        case $* in
        *" mount "*) exit 32 ;;
        */attr/current) echo "bwrap//&unpriv_bwrap (enforce)" ;;
        esac""",
}


def run_among(folder, stand_ins, *command, **env):
    for name, script in stand_ins.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    env |= {"PATH": f"{folder}:/usr/bin:/bin", "GITHUB_ACTION_PATH": ROOT, "RUNNER_TEMP": folder}
    return subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def prepare(folder, stand_ins, sandbox):
    """Returns the log, and what root was asked to do about AppArmor."""
    (folder / "asked").touch()
    log = run_among(folder, stand_ins, ROOT / ".ci/action", "open", SANDBOX=sandbox)
    return log, [line for line in (folder / "asked").read_text().splitlines() if "apparmor" in line]


@pytest.mark.parametrize(
    ("sandbox", "state", "asked", "warning"),
    [
        ("microvm", "", [], None),
        ("docker", "", [], None),
        ("microvm", "restricted", [LIFT], None),
        ("bwrap", "restricted", [LIFT], None),
        ("podman", "restricted", [LIFT], None),
        ("docker", "restricted profile", [LIFT], None),
        ("microvm", "restricted profile", [], None),
        ("bwrap", "restricted profile", [LIFT, UNLOAD], None),
        ("bwrap", "profile", [UNLOAD], None),
        ("microvm", "restricted locked", [LIFT], "QEMU will run without bubblewrap"),
        ("podman", "restricted locked", [LIFT], "podman sandbox may not start"),
        ("bwrap", "restricted profile locked", [LIFT], "bwrap sandbox may not start"),
        ("bwrap", "profile locked", [UNLOAD], "bwrap sandbox may not start"),
        ("bwrap", "profile broken", [], "bwrap sandbox may not start"),
    ],
)
def test_only_what_hinders_the_sandbox_is_lifted(tmp_path, sandbox, state, asked, warning):
    for name in state.split():
        (tmp_path / name).touch()
    log, commands = prepare(tmp_path, UBUNTU, sandbox)
    assert commands == asked
    assert (log.startswith("::warning") and warning in log) if warning else log == ""


@pytest.mark.parametrize("sandbox", ["microvm", "bwrap"])
def test_the_real_bubblewrap_passes_the_trial(tmp_path, sandbox):
    assert prepare(tmp_path, {"sysctl": "echo 1", "sudo": UBUNTU["sudo"]}, sandbox) == ("", [])


@pytest.mark.parametrize(
    ("architecture", "qemu"), [("amd64", "qemu-system-x86"), ("arm64", "qemu-system-arm")]
)
def test_the_package_of_qemu_follows_the_architecture(tmp_path, architecture, qemu):
    stand_ins = {
        "dpkg": f"echo {architecture}",
        "dpkg-query": "exit 1",
        "apt-get": 'echo "$*" >asked',
        "sudo": '"$@"',
    }
    run_among(tmp_path, stand_ins, ROOT / ".ci/install")
    words = (tmp_path / "asked").read_text().split()
    assert "bubblewrap" in words and [word for word in words if "qemu" in word or "[" in word] == [qemu]
