"""Whole reviews and their faults in each sandbox, with the tests' own Podman. The model is scripted."""

import json
import os
import signal
import socket
import time
from pathlib import Path

import pytest
from support import images
from support.faults import PATIENCE, Running, descendants, verdicts
from support.images import Engine
from support.model import call, finish, v4a
from support.shop import finding
from support.slow import slow

needs_docker = pytest.mark.skipif(not images.DOCKER, reason="Docker's client is not installed")
needs_root = pytest.mark.skipif(
    os.geteuid() != 0, reason="rootless Podman may have no limits, and its client is two processes"
)
ENGINES = ["podman", pytest.param("docker", marks=needs_docker)]
PODMAN_OR_SLOW = ["podman", pytest.param("docker", marks=[needs_docker, slow])]

# `python3` is in the image alone, and only its PATH leads there.
PROJECT = {
    "mean.py": "def mean(values):\n    return sum(values) / len(values)\n",
    "test_mean.py": (
        "import os, sys, unittest\nfrom mean import mean\n\n\nclass Test(unittest.TestCase):\n"
        "    def test_one(self):\n"
        "        self.assertEqual((sys.prefix, os.environ['GREETING']), ('/opt/python', 'hello'))\n"
        "        self.assertEqual(mean([2]), 2)\n"
    ),
}
BUG = {"mean.py": PROJECT["mean.py"].replace(" / ", " // ")}
PROOF = "from mean import mean\n\nassert mean([1, 2]) == 1.5, f'got {mean([1, 2])}'\n"
FINDING = finding(
    path="mean.py",
    line=2,
    test_files=[{"path": "proof.py", "content": PROOF}],
    test_command="python3 proof.py",
    failure_text="got 1",
    fix=v4a("mean.py", "-    return sum(values) // len(values)", "+    return sum(values) / len(values)"),
)


@pytest.fixture
def engine(env):
    return Engine(env)


def client_of(review):
    """The id of a review's `podman run` or `docker run`, and the name of its container; or None."""
    for pid in descendants(review.process.pid):
        try:
            words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        except OSError:
            continue
        if words[1:3] == ["run", "--name"]:
            return pid, words[3]
    return None


def start_sleeping(assay, engine, kind):
    return Running(assay, "--sandbox", kind, "--image", engine.image, "--test", "sleep 600")


@pytest.mark.parametrize("kind", [pytest.param("microvm", marks=slow), "bwrap", *ENGINES])
def test_a_bug_is_confirmed_and_patched_with_the_toolchain_of_an_image(
    assay, repo, model, engine, kind, request
):
    if kind == "microvm":
        request.getfixturevalue("microvm")
    repo.branch(PROJECT, BUG)
    model.script([FINDING, finish()])

    report = assay.review("--sandbox", kind, "--image", engine.image, status=1)

    assert (report["status"], report["sandbox"], verdicts(report)) == ("complete", kind, ["confirmed"])
    assert report["tests"]["passed"] == 1 and report["image"].startswith(engine.image)
    assay("apply", status=0)
    assert repo.read("mean.py") == PROJECT["mean.py"]


@needs_root
@pytest.mark.parametrize("kind", ENGINES)
def test_a_container_is_confined_and_does_not_outlive_sigkill(assay, shop, model, engine, kind):
    assay.env["ASSAY_API_KEY"] = "canary-5e1f0c-0123456789"
    model.script([call("shell", command="sleep 600")])

    with start_sleeping(assay, engine, kind) as review:
        review.wait_until(lambda: model.reviews)
        client, name = client_of(review)
        [container] = json.loads(engine("inspect", name))
        assert b"canary" not in Path(f"/proc/{client}/environ").read_bytes()
        review.strike(signal.SIGKILL)

    settings = container["HostConfig"]
    assert settings["NetworkMode"] == "none" and settings["ReadonlyRootfs"] and not settings["Privileged"]
    assert not container["EffectiveCaps"] and not container["BoundingCaps"]
    assert container["Config"]["User"] == "65534:65534" and "no-new-privileges" in settings["SecurityOpt"]
    assert settings["Memory"] > 0 and settings["PidsLimit"] > 0
    assert all(mount["Type"] == "volume" for mount in container["Mounts"])
    end = time.monotonic() + PATIENCE
    while engine.has_container(name):
        assert time.monotonic() < end


@pytest.mark.parametrize("kind", PODMAN_OR_SLOW)
def test_sigkill_leaves_no_container_that_was_about_to_start(assay, shop, model, engine, kind):
    with start_sleeping(assay, engine, kind) as review:
        _, name = review.wait_until(lambda: client_of(review))
        review.strike(signal.SIGKILL)

    end = time.monotonic() + PATIENCE
    while engine.has_container(name):
        assert time.monotonic() < end


@pytest.mark.parametrize("fault", ["interrupt", pytest.param("client", marks=needs_root), "container"])
@pytest.mark.parametrize("kind", PODMAN_OR_SLOW)
def test_a_review_that_loses_its_container_is_incomplete(assay, shop, model, engine, kind, fault):
    model.script([call("shell", command="sleep 600")], [finish()])

    with start_sleeping(assay, engine, kind) as review:
        review.wait_until(lambda: model.reviews)
        client, name = client_of(review)
        if fault == "container":
            engine("kill", name)
        else:
            os.kill(*((client, signal.SIGKILL) if fault == "client" else (review.process.pid, signal.SIGINT)))
        report = json.loads(review.process.communicate(timeout=PATIENCE)[0])

    assert (review.process.returncode, report["status"]) == (3, "incomplete")
    assert ("interrupted" if fault == "interrupt" else "the sandbox stopped") in report["reason"]
    assert not engine.has_container(name)


@pytest.mark.parametrize("kind", PODMAN_OR_SLOW)
def test_an_engine_is_given_a_copy_of_an_archive_or_of_what_only_root_may_read(
    assay, shop, engine, kind, tmp_path
):
    def write(name, *entries):
        return images.oci_archive(tmp_path / f"{name}.tar", images.shell_layer(), images.tar(*entries))

    def load(archive):
        return engine("load", "--quiet", "--input", archive).split(":")[-1].strip()

    mark = str(tmp_path)
    in_folder = write("folder", images.folder("secret", 0o700), images.entry("secret/mark", mark))
    by_mode = write("mode", images.entry("secret/mark", mark, mode=0o600))
    usual = write("usual", images.entry("secret/mark", mark), images.entry("etc/shadow", "x", mode=0o600))
    loaded = [load(archive) for archive in (in_folder, by_mode, usual)]

    def copies():
        listed = engine("images", "--format", "{{.Tag}}", "localhost/assay-image").split()
        return [image[:32] in listed for image in loaded]

    def read(image):
        return assay(
            "sandbox", "--sandbox", kind, "--image", image, "--", "cat /secret/mark", status=0
        ).stdout

    assert [read(image) for image in loaded] == [mark] * 3 and copies() == [True, True, False]
    assert read(usual) == mark and all(copies())
    engine("rmi", *loaded, *(f"localhost/assay-image:{image[:32]}" for image in loaded))


@pytest.mark.parametrize("kind", PODMAN_OR_SLOW)
def test_nothing_is_spent_or_pulled_without_the_image(assay, shop, model, engine, kind):
    assert "needs an image" in assay("review", "--sandbox", kind, status=2).stderr
    assert "needs an image" in assay("doctor", "--sandbox", kind, status=1).stdout
    absent = assay("review", "--sandbox", kind, "--image", "localhost/absent", status=2).stderr
    assert f"does not have it. assay pulls nothing: build it, or run `{kind} pull localhost/absent`" in absent
    assert not model.requests


@needs_docker
def test_an_engine_that_is_down_is_named(assay, shop, model, engine, tmp_path):
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(tmp_path / "s"))
        flags = ["--sandbox", "docker", "--image", engine.image]
        done = assay("review", *flags, env={"DOCKER_HOST": f"unix://{tmp_path}/s"}, status=3)

    assert "Docker does not answer" in done.stderr and not model.requests


@pytest.mark.parametrize("setup", ["", "true"], ids=["plain", "set-up"])
@pytest.mark.parametrize("fault", ["start", "shell"])
def test_nothing_is_spent_on_a_sandbox_that_cannot_run(assay, shop, model, tmp_path, fault, setup):
    """The stand-in for bubblewrap takes its time to fail, in which a request would have been made."""
    flags = ["--setup", setup]
    if fault == "start":
        (tmp_path / "bwrap").write_text("#!/bin/sh\n/bin/sleep 0.3; echo No permissions >&2; exit 1\n")
        (tmp_path / "bwrap").chmod(0o755)
        assay.env["PATH"] = f"{tmp_path}:{assay.env['PATH']}"
    else:
        broken = images.tar(images.entry("bin/bash", "no program", mode=0o755))
        flags += ["--image", images.oci_archive(tmp_path / "image.tar", broken)]
    model.script([finish()])

    report = assay.review(*flags, status=3)

    assert ("No permissions" if fault == "start" else "/bin/bash") in report["reason"]
    assert not model.requests and not report["usage"]["requests"]
    assert assay("init", *flags[2:]).returncode == 3 and not model.requests


def test_doctor_starts_a_container(assay, engine, tmp_path):
    said = assay("doctor", "--sandbox", "podman", "--image", engine.image, cwd=tmp_path, status=0).stdout
    assert f"ok    image       {engine.image} (" in said and "; a container starts" in said
