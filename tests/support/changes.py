"""What the tests of git's situations share."""

from support.assay import Assay
from support.repo import Repo


def review(repo, *arguments, status=0, **options):
    """Reviews `repo`, and checks that it is left byte for byte as it was."""
    before = repo.state()
    report = Assay(repo.path, repo.env).review("--no-cache", *arguments, status=status, **options)
    assert repo.state() == before
    return report


def refusal(repo, *arguments, status=2, **options):
    """All that assay says when it will not review."""
    done = Assay(repo.path, repo.env)("review", *arguments, status=status, **options)
    return done.stdout + done.stderr


def reasons(report):
    """Maps each path to None if it was reviewed, else to the reason why not."""
    assert all(file["reviewed"] == (file["reason"] is None) for file in report["files"])
    return {file["path"]: file["reason"] for file in report["files"]}


def clone(origin, *options, name="clone"):
    origin.git("config", "uploadpack.allowFilter", "true")
    path = origin.path.parent / name
    origin.git("clone", "-q", *options, f"file://{origin.path}", path)
    return Repo(path, origin.env, create=False)


def numbered(template, count):
    return "".join(template.format(n) + "\n" for n in range(count))
