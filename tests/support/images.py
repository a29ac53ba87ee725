"""Images for the tests: archives that are written here, and the tests' own Podman. Nothing is pulled."""

import functools
import gzip
import hashlib
import io
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from support.assay import ROOT

ARCHITECTURE = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
DOCKER = shutil.which("docker")


class Engine:
    """The Podman of tests/engine. Docker's client reaches it too."""

    def __init__(self, env):
        printed = subprocess.check_output([ROOT / "tests/engine"], text=True)
        variables = dict(line.split("=", 1) for line in printed.splitlines())
        self.image = variables.pop("ASSAY_TEST_IMAGE")
        self.archive = variables.pop("ASSAY_TEST_ARCHIVE")
        env.update(variables)
        if DOCKER:
            programs = Path(env["HOME"]) / "bin"
            programs.mkdir()
            (programs / "docker").symlink_to(DOCKER)
            env["PATH"] += f":{programs}"
        self.env = env

    def __call__(self, *arguments):
        return subprocess.check_output(["podman", *map(str, arguments)], env=self.env, text=True)

    def has_container(self, name):
        return name in self("ps", "--all", "--format", "{{.Names}}").split()


def entry(name, content=b"", *, kind=tarfile.REGTYPE, mode=0o644, target=""):
    info = tarfile.TarInfo(name)
    content = content.encode() if isinstance(content, str) else content
    info.type, info.mode, info.linkname, info.size = kind, mode, str(target), len(content)
    return info, content


def folder(name, mode=0o755):
    return entry(name, kind=tarfile.DIRTYPE, mode=mode)


def link(name, target):
    return entry(name, kind=tarfile.SYMTYPE, target=target)


def hard_link(name, target):
    return entry(name, kind=tarfile.LNKTYPE, target=target)


def script(name, body):
    return entry(name, f"#!/bin/bash\n{body}\n", mode=0o755)


def tar(*entries):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for info, content in entries:
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


@functools.cache
def shell_layer():
    """This machine's bash and a few of its programs, laid out as in Debian."""
    programs = [f"/usr/bin/{name}" for name in ("bash", "sh", "cat", "chmod", "head", "ln", "ls", "mkdir")]
    libraries = re.findall(r"(/lib\S+) \(", subprocess.check_output(["ldd", *programs], text=True))
    files = []
    for path in [*programs, *(f"/usr{library}" for library in sorted(set(libraries)))]:
        with open(path, "rb") as file:
            files.append(entry(path[1:], file.read(), mode=0o755))
    links = [link(name, f"usr/{name}") for name in ("bin", "lib", "lib64")]
    return tar(*links, folder("tmp", 0o1777), *files)


def digest(blob):
    return f"sha256:{hashlib.sha256(blob).hexdigest()}"


def configuration(layers, env=(), architecture=ARCHITECTURE):
    rootfs = {"type": "layers", "diff_ids": [digest(layer) for layer in layers]}
    return json.dumps(
        {"os": "linux", "architecture": architecture, "config": {"Env": list(env)}, "rootfs": rootfs}
    ).encode()


def oci_archive(path, *layers, env=(), config=None, beside=()):
    """Writes an OCI archive, with every layer but the first compressed. `beside` goes into its index too."""
    blobs = []

    def descriptor(kind, blob):
        blobs.append(entry(f"blobs/{digest(blob).replace(':', '/')}", blob))
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest(blob), "size": len(blob)}

    manifest = {
        "schemaVersion": 2,
        "config": descriptor("config.v1+json", config or configuration(layers, env)),
        "layers": [
            descriptor("layer.v1.tar", layers[0]),
            *(descriptor("layer.v1.tar+gzip", gzip.compress(layer, mtime=0)) for layer in layers[1:]),
        ],
    }
    index = {
        "schemaVersion": 2,
        "manifests": [*beside, descriptor("manifest.v1+json", json.dumps(manifest).encode())],
    }
    layout = entry("oci-layout", '{"imageLayoutVersion": "1.0.0"}')
    path.write_bytes(tar(*blobs, entry("index.json", json.dumps(index)), layout))
    return path
