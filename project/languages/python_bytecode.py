"""Ends a set-up by compiling the modules that every run would otherwise compile again.

It runs in the project's folder. Its argument is the text of python_bytecode_loader.py.
"""

from __future__ import annotations

import os
import py_compile
import signal
import site
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from importlib.util import cache_from_source

STORE = os.path.expanduser("~/.cache/assay-bytecode")
LOADER = "_assay_bytecode"
MOST_BYTES = 32 << 20  # of source, from each place
MOST_SECONDS = 120
MOST_PROCESSES = 8
SELDOM_IMPORTED = {"test", "tests", "idlelib", "lib2to3", "turtledemo", "site-packages", "__pycache__"}


def site_folder() -> str:
    """Where packages were installed: in an environment that set-up made, or else in the user's folder."""
    folder = sysconfig.get_path("purelib")
    return folder if os.access(folder, os.W_OK) else site.getusersitepackages()


def is_test(path: str) -> bool:
    name = os.path.basename(path)
    return name.startswith("test_") or name.endswith("_test.py")


def tracked_modules() -> list[str]:
    """pytest compiles test modules in its own way, so they are left out."""
    listing = subprocess.run(["git", "ls-files", "-z", "*.py"], stdout=subprocess.PIPE).stdout
    return [os.path.abspath(path) for path in os.fsdecode(listing).split("\0")[:-1] if not is_test(path)]


def uncompiled_modules(top: str) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in SELDOM_IMPORTED]
        modules = [os.path.join(folder, name) for name in names if name.endswith(".py")]
        yield from (path for path in modules if not os.path.exists(cache_from_source(path)))


def standard_modules() -> Iterable[str]:
    """Some distributions of Python come without bytecode."""
    top = sysconfig.get_path("stdlib")
    is_compiled = os.path.exists(cache_from_source(os.path.join(top, "unittest", "case.py")))
    return [] if is_compiled else uncompiled_modules(top)


def within_limit(paths: Iterable[str]) -> Iterator[str]:
    room = MOST_BYTES
    for path in filter(os.path.isfile, paths):
        if os.path.getsize(path) <= room:
            room -= os.path.getsize(path)
            yield path


def compile_module(path: str) -> None:
    """A module that draws a warning is left out, since tests may treat that warning as an error."""
    target = STORE + cache_from_source(path).replace("/__pycache__/", "/")
    try:
        py_compile.compile(
            path, target, doraise=True, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH
        )
    except (py_compile.PyCompileError, OSError):
        pass


def compile_side_by_side(paths: list[str]) -> None:
    count = min(len(os.sched_getaffinity(0)), MOST_PROCESSES, len(paths))
    for first in range(count):
        if os.fork() == 0:
            try:
                signal.alarm(MOST_SECONDS)
                warnings.simplefilter("error")
                for path in paths[first::count]:
                    compile_module(path)
            finally:
                os._exit(0)
    for _ in range(count):
        os.wait()


def install_loader(folder: str, source: str) -> None:
    os.makedirs(folder, exist_ok=True)
    module = os.path.join(folder, LOADER + ".py")
    with open(module, "w") as file:
        file.write(source)
    py_compile.compile(module)
    with open(os.path.join(folder, LOADER + ".pth"), "w") as file:
        file.write(f"import {LOADER}; {LOADER}.serve_from({STORE!a})\n")


def has_pytest_plugins(folder: str) -> bool:
    for name in os.listdir(folder):
        entry_points = os.path.join(folder, name, "entry_points.txt")
        if os.path.isfile(entry_points):
            with open(entry_points, "rb") as file:
                if b"[pytest11]" in file.read():
                    return True
    return False


def compile_pytest_plugins() -> None:
    """pytest rewrites its plugins as it loads them, and stores the result beside them."""
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run([sys.executable, "-m", "pytest"], cwd=empty, timeout=MOST_SECONDS)


def main(loader_source: str) -> None:
    packages = site_folder()
    places = tracked_modules(), uncompiled_modules(packages), standard_modules()
    compile_side_by_side(sorted({path for paths in places for path in within_limit(paths)}))
    install_loader(packages, loader_source)
    if has_pytest_plugins(packages):
        compile_pytest_plugins()


if sys.implementation.name == "cpython":
    main(sys.argv[1])
