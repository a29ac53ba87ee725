"""--image with archives that the tests write. The sandbox is bwrap, and the model is scripted."""

import gzip
import json
import tarfile

import pytest
from support import images
from support.images import entry, folder, hard_link, link, oci_archive, script, shell_layer, tar
from support.model import finish
from support.shop import BASE, HEAD, finding


@pytest.fixture
def image(tmp_path):
    """Writes an archive that has a shell, and then the given layers."""
    return lambda *layers, **options: oci_archive(tmp_path / "image.tar", shell_layer(), *layers, **options)


def run(assay, archive, command, *flags):
    return assay("sandbox", "--image", archive, *flags, "--", command, status=0).stdout


def refusal(assay, archive):
    return assay("sandbox", "--image", archive, "--", "true", status=2).stderr


def test_layers_add_replace_and_hide(assay, shop, image):
    lower = [entry(f"a/{name}", "old") for name in ("kept", "gone", "became", "tree/deep/x", "opaque/sub/x")]
    upper = [
        entry("a/.wh.gone"),
        entry("a/.wh.tree"),
        entry("a/opaque/sub/early", "new"),
        entry("a/opaque/.wh..wh..opq"),
        entry("a/opaque/late", "new"),
        entry("a/.wh.absent"),
        folder("a/became"),
        entry("a/became/inside", "new"),
        hard_link("./a/twin", "a/kept"),
        entry("/lib/through", "a link"),
        link("dangling", "missing/../made/"),
        entry("dangling/sub/x", "!"),
        entry("a/caf\N{LATIN SMALL LETTER E WITH ACUTE}", mode=0),
        entry("a/device", kind=tarfile.CHRTYPE),
    ]
    command = "shopt -s globstar dotglob; cd /a; echo **; cat twin caf* /usr/lib/through /made/sub/x"

    assert run(assay, image(tar(*lower), tar(*upper)), command) == (
        "became became/inside caf\N{LATIN SMALL LETTER E WITH ACUTE} kept opaque opaque/late opaque/sub "
        "opaque/sub/early twin\nolda link!"
    )


def test_nothing_lands_outside_the_image(assay, shop, image, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("mine")
    up = "../" * 30
    ways_out = [link("absolute", outside), link("relative", f"{up}{outside}"), link("file", outside / "file")]
    attempts = [
        [entry("absolute/new"), entry("relative/new")],
        [folder(str(outside)), entry("absolute/file", "theirs"), entry("relative/new")],
        [entry("file", "theirs"), folder("absolute", 0o777)],
        [entry("absolute/.wh.file"), entry("relative/.wh..wh..opq")],
        [hard_link("copy", outside / "file")],
        [hard_link("copy", "absolute/file")],
        [hard_link("copy", f"{up}{outside}/file")],
        [entry(f"{up}{outside}/new")],
        [entry(f"{outside}/new")],
        [entry(".wh...")],
    ]
    before = outside.stat().st_mode

    for attempt in attempts:
        done = assay("sandbox", "--image", image(tar(*ways_out), tar(*attempt)), "--", "! cat /copy /file")
        assert done.returncode in (0, 2) and "mine" not in done.stdout, done.stderr
        assert [(path.name, path.read_text(), path.stat().st_nlink) for path in outside.iterdir()] == [
            ("file", "mine", 1)
        ]
        assert outside.stat().st_mode == before


def test_an_archive_that_is_of_no_use_is_refused(assay, shop, image, tmp_path):
    huge = tarfile.TarInfo("huge")
    huge.size = 9 << 30
    other = {"digest": images.digest(b"other")}
    extra = tar(entry("a", "one"))
    cases = [
        (lambda: image(huge.tobuf()), "larger than the limit of 8 GiB"),
        (lambda: image(tar(entry("../a"))), "its file ../a lies outside the image"),
        (lambda: image(beside=[other]), "it holds several images"),
        (lambda: image(config=images.configuration([b""], architecture="s390x")), "it is for linux/s390x"),
        (lambda: image(config=b"[1]"), "its configuration is malformed"),
        (
            lambda: image(extra, config=images.configuration([shell_layer(), b""])),
            "does not match its checksum",
        ),
        (lambda: image(extra[:700]), "it is damaged"),
        (lambda: image(tar(entry("usr/bin/.wh.bash"))), "it has no /bin/bash"),
        (lambda: tmp_path / "absent.tar", "No such file"),
        (lambda: tmp_path, "it is no file"),
        (lambda: "two words", "that is no image's name"),
    ]
    for make, cause in cases:
        assert cause in refusal(assay, make())
    whole = image().read_bytes()
    for content, cause in [
        (b"text", "no tar file"),
        (whole[:99999], "damaged"),
        (extra, "not with `export`"),
    ]:
        (tmp_path / "bad.tar").write_bytes(content)
        assert cause in refusal(assay, tmp_path / "bad.tar")


def test_archives_as_tools_write_them(assay, shop, image, tmp_path):
    mark = tar(entry("mark", "found"))
    attestation = {
        "digest": images.digest(b"other"),
        "platform": {"os": "unknown", "architecture": "unknown"},
    }
    assert run(assay, f"oci-archive:{image(mark, beside=[attestation])}", "cat /mark") == "found"

    layers = [shell_layer(), mark, mark]
    manifest = [{"Config": "c.json", "Layers": ["0/layer.tar", "1/layer.tar", "2/layer.tar"]}]
    docker = tar(
        entry("./0/layer.tar", layers[0]),
        entry("./1/layer.tar", mark),
        link("./2/layer.tar", "../1/layer.tar"),
        entry("./c.json", images.configuration(layers)),
        entry("./manifest.json", json.dumps(manifest)),
    )
    (shop.path / "saved.tar.gz").write_bytes(gzip.compress(docker, 1))
    assert run(assay, "saved.tar.gz", "cat /mark") == "found"
    shop.git("config", "assay.image", "saved.tar.gz")
    assert assay("sandbox", "--", "cat /mark", cwd=shop.path / "tests", status=0).stdout == "found"


def test_its_variables_apply_unless_they_would_hinder_the_sandbox_or_set_up(assay, shop, image):
    env = "PATH=/opt/bin:/bin MODE=image OWN=image HOME=/root https_proxy=x NODE_ENV=production odd".split()
    tool = script(
        "opt/bin/tool", "echo $MODE $OWN $HOME $https_proxy $NODE_ENV $GOPATH $PIP_USER ${GOFLAGS::16}"
    )
    archive = image(tar(tool), env=[*env, "GOPATH=/go", "PIP_USER=1", "GOFLAGS=-tags=x"])
    shop.commit({".assay": BASE[".assay"] + "\tenv = OWN=project\n"})

    def seen(setup):
        return run(assay, archive, "tool; ! type -P git", "--base", "HEAD", "--setup", setup)

    assert seen("true") == "image project /sandbox/home -tags=x -count=1\n"
    assert seen("") == "image project /sandbox/home /go 1 -tags=x -count=1\n"


def test_a_mount_lies_over_the_image(assay, shop, image):
    command = "echo $(ls /usr/share/doc) $(ls /usr/lib/os-release)"
    archive = image(tar(entry("usr/share/doc/own")))
    mounts = ["--mount", "/usr/share/doc/bash", "--mount", "/lib/os-release"]

    assert run(assay, archive, command, *mounts) == "bash own /usr/lib/os-release\n"


def test_toolchains_are_found_in_it_and_asked_only_in_the_sandbox(assay, repo, image, tmp_path):
    trap = tmp_path / "ran-on-the-host"
    node = f'echo >{trap}; [ "$1" = --version ] && echo v97.1.0'
    repo.branch({"package.json": '{"engines": {"node": ">=90"}}', "a.test.js": ""}, {"a.js": ""})
    with_node = tar(
        script("root/.nvm/versions/node/v97.1.0/bin/node", f"exec 2>&-; {node}"), link("usr/bin/go", "/")
    )

    assert "Node 97.1.0" in assay("doctor", "--no-model", "--image", image(with_node)).stdout
    assert run(assay, image(with_node), "node --version") == "v97.1.0\n"
    assert not trap.exists()
    assert "the image has no node" in assay.review("--no-model", "--image", image(), status=3)["reason"]


def test_a_new_image_under_the_same_name_reuses_nothing(assay, shop, model, image):
    flags = ["--setup", "cat /edition >~/edition", "--test", "cat ~/edition /edition; sh tests/run.sh"]

    def review(edition):
        model.script([finish()])
        return assay.review("--image", image(tar(entry("edition", edition))), *flags, status=0)

    first, again, second = review("one"), review("one"), review("two")

    assert again["id"] == first["id"] != second["id"] and first["image"] != second["image"]
    assert len(model.reviews) == 2
    assert "twotwo" in (shop.run_folder(second) / "events.jsonl").read_text()


WORKFLOW = "on: push\njobs:\n  test:\n    container: {}\n    steps:\n      - run: make test\n"
DEVCONTAINER = '{\n// "image": "old",\n"name": "x", /* } */ "image" : "example.test/dev:1",\n}'


@pytest.mark.parametrize(
    ("path", "text", "named"),
    [
        (".github/workflows/ci.yml", WORKFLOW.format("{image: 'example.test/ci:3'}"), "example.test/ci:3"),
        (".devcontainer/devcontainer.json", DEVCONTAINER, "example.test/dev:1"),
        (".gitlab-ci.yml", "image: debian:12\ntest:\n  script: make test\n", "debian:12"),
        (".github/workflows/ci.yml", WORKFLOW.format("x; rm y"), None),
    ],
    ids=["github", "devcontainer", "gitlab", "no-name"],
)
def test_a_repository_only_suggests_an_image(assay, repo, path, text, named):
    repo.branch({**BASE, path: text, ".assay": BASE[".assay"] + "\timage = ./chosen.tar\n"}, HEAD)

    report = assay.review("--no-model", status=0)

    assert report["image"] is None
    advice = [notice for notice in report["notices"] if "--image" in notice]
    assert len(advice) == bool(named) and all(path in each and f"--image {named} " in each for each in advice)


def test_a_damaged_copy_in_the_cache_is_unpacked_again(assay, shop, model, image, tmp_path):
    archive = image()
    run(assay, archive, "true")
    next((tmp_path / "cache").glob("assay/images/unpacked/*/root/usr/bin/sh")).unlink()
    model.script([finding(), finish()])

    assert assay.review("--image", archive, status=1)["findings"][0]["verdict"] == "confirmed"
