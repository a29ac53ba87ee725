"""Records which added lines Python executes. project/coverage.h describes what it reads and writes.

A .pth file loads this module as each interpreter starts, so it imports next to nothing. Only changed files
are slowed: from Python 3.12 sys.monitoring reports each of their lines once, and before that their added
statements get probes as they are imported. Marks go to a mapped file, so a process may end in any way.
"""

from __future__ import annotations

import _ast
import _imp
import atexit
import marshal
import mmap
import sys

# Tests replace what is in `os`, so these are taken now.
from posix import (
    F_OK,
    O_APPEND,
    O_CREAT,
    O_RDONLY,
    O_RDWR,
    access,
    close,
    fstat,
    ftruncate,
    read,
    stat,
    write,
)
from posix import open as open_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType, FrameType
    from typing import Any

    # The added lines of each statement, by every line on which that statement has code.
    Statements = dict[int, tuple[int, ...]]

# Code with no file is left out of the project's own coverage, and so out of its thresholds.
FOLDER = globals().pop("__file__").rpartition("/")[0]
_imp._fix_co_filename(sys._getframe().f_code, "<assay>")  # type: ignore[attr-defined]

PLACEHOLDER = "\0the probes of assay"
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def read_file(path: str) -> bytes:
    file = open_file(path, O_RDONLY)
    try:
        return read(file, fstat(file).st_size)
    finally:
        close(file)


def append_file(path: str, data: bytes) -> None:
    file = open_file(path, O_RDWR | O_CREAT | O_APPEND)
    try:
        write(file, data)
    finally:
        close(file)


def file_of(module: object) -> str:
    path = vars(module).get("__file__") if type(module) is type(sys) else None
    return path if isinstance(path, str) else ""


def compile_quietly(source: Any, path: str, flags: int = 0) -> Any:
    """Compiles a file that the project has compiled itself, and so has had its warnings for."""
    import warnings

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, path, "exec", flags, dont_inherit=True)


def is_code(constant: object) -> bool:
    return isinstance(constant, type(is_code.__code__))


def lines_of(code: CodeType) -> set[int]:
    """The lines for which the compiler made instructions, in `code` itself."""
    if hasattr(code, "co_lines"):
        return {line for _, _, line in code.co_lines() if line}
    from dis import findlinestarts

    return {line for _, line in findlinestarts(code)}


def all_lines_of(code: CodeType) -> set[int]:
    return lines_of(code).union(*map(all_lines_of, filter(is_code, code.co_consts)))


def first_line(node: Any) -> int:
    start = getattr(node, "pattern", node)
    return int(min(part.lineno for part in [start, *getattr(node, "decorator_list", ())]))


def does_nothing(node: Any) -> bool:
    """Whether a statement is a docstring, `...` or an order to the compiler."""
    if isinstance(node, _ast.Expr):
        return isinstance(node.value, _ast.Constant)
    return isinstance(node, _ast.ImportFrom) and node.module == "__future__"


def blocks_of(node: Any) -> list[list[Any]]:
    """The lists of statements and clauses in a statement, but for the one that only a type checker enters."""
    test = getattr(node, "test", None)
    for_checker = "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None))
    return [getattr(node, name) for name in BLOCKS[for_checker:] if getattr(node, name, None)]


def own_lines(node: Any) -> range:
    """The lines of a statement or clause that come before the statements inside it."""
    inner = getattr(node, "body", None) or getattr(node, "cases", None)
    last = first_line(inner[0]) - 1 if inner else node.end_lineno
    return range(first_line(node), max(last, first_line(node)) + 1)


def walk(parent: Any) -> Iterator[tuple[list[Any], Any, list[int]]]:
    """Gives each statement with its block and its lines. `except` and `case` go with the next statement."""
    for block in blocks_of(parent):
        is_clause = not isinstance(parent, (_ast.stmt, _ast.Module))
        heading = list(own_lines(parent)) if is_clause else []
        for node in block:
            if isinstance(node, _ast.stmt) and not does_nothing(node):
                yield block, node, list(own_lines(node)) + heading
                heading = []
            yield from walk(node)


class Probes:
    """What probed code has for a constant. A subclass has a flag for each probe, set until it fires."""

    __slots__ = ("marks",)
    marks: mmap.mmap

    def __reduce__(self) -> tuple[Any, ...]:
        """A function that is pickled with its code marks nothing."""
        return type(sys.implementation), (), dict.fromkeys(self.__slots__, False)


def make_probe(node: Any, lines: tuple[int, ...]) -> Any:
    """A statement that marks `lines` the first time. It calls nothing, so no tracer or profiler sees it."""
    flag = f"{PLACEHOLDER!r}.line_{lines[0]}"
    marks = "".join(f"{PLACEHOLDER!r}.marks[{line}] = " for line in lines)
    tree: Any = compile(f"if {flag}: {marks}1; {flag} = False", "", "exec", _ast.PyCF_ONLY_AST)
    probe = tree.body[0]
    parts = [probe]
    for part in parts:
        part.lineno = part.end_lineno = first_line(node)
        part.col_offset = part.end_col_offset = 0
        for child in (getattr(part, field) for field in part._fields):
            parts += [
                each for each in (child if isinstance(child, list) else [child]) if hasattr(each, "_fields")
            ]
    return probe


def with_probes(code: CodeType, probes: Probes) -> CodeType:
    def fill(constant: Any) -> Any:
        if is_code(constant):
            return with_probes(constant, probes)
        return probes if isinstance(constant, str) and constant == PLACEHOLDER else constant

    return code.replace(co_consts=tuple(map(fill, code.co_consts)))


class Source:
    """A changed file."""

    def __init__(self, row: str) -> None:
        number, ranges, self.path = row.split("\t")
        self.output = f"{FOLDER}/out/{number}"
        self.saved = f"{FOLDER}/{number}.{sys.implementation.cache_tag}.{sys.flags.optimize}"
        self.ranges = [tuple(map(int, each.split("-"))) for each in ranges.split()]
        self.statements: Statements | None = None
        self.probed: CodeType | None = None

    def is_at(self, path: str) -> bool:
        try:
            return path == self.path or stat(path)[1:3] == stat(self.path)[1:3]
        except (OSError, ValueError):
            return False

    def analyse(self, text: bytes, probing: bool) -> tuple[Statements, CodeType | None]:
        tree = compile_quietly(text, self.path, _ast.PyCF_ONLY_AST)
        has_code = all_lines_of(compile_quietly(text, self.path))
        added = {line for first, last in self.ranges for line in range(first, last + 1)} & has_code
        statements: Statements = {}
        probes = []
        for block, node, lines in walk(tree):
            own = tuple(sorted(added.intersection(lines)))
            added.difference_update(own)
            if own:
                statements.update({line: own for line in own_lines(node) if line not in statements})
                probes.append((block, node, own))
        code = " ".join(str(line) for _, _, own in probes for line in own)
        append_file(f"{self.output}.code", f"{code}\n".encode())
        # Numba compiles a function's bytecode, and would refuse a probe.
        if not probing or b"numba" in text:
            return statements, None
        for block, node, own in probes:
            block.insert(block.index(node), make_probe(node, own))
        return statements, compile_quietly(tree, self.path)

    def prepare(self, loaded: bool = True) -> Statements:
        """Analyses the file, unless an earlier process has, and maps its marks."""
        if self.statements is None:
            self.text = read_file(self.path)
            try:
                text, statements, self.probed = marshal.loads(read_file(self.saved))
            except (OSError, EOFError, ValueError):
                text = None
            if text != self.text:
                statements, self.probed = self.analyse(self.text, loaded and not hasattr(sys, "monitoring"))
                if loaded:
                    append_file(self.saved, marshal.dumps((self.text, statements, self.probed)))
            file = open_file(f"{self.output}.ran", O_RDWR | O_CREAT)
            ftruncate(file, self.ranges[-1][1] + 1)
            self.marks = mmap.mmap(file, 0)
            close(file)
            self.statements = statements
        if loaded:
            self.marks[0] = 1
        return self.statements

    def mark(self, line: int) -> None:
        for each in self.prepare().get(line, ()):
            self.marks[each] = 1

    def lacks_any(self, code: CodeType) -> bool:
        statements = self.prepare()
        return any(not self.marks[statements[line][0]] for line in lines_of(code) if line in statements)

    def give_up(self) -> None:
        try:
            append_file(f"{self.output}.code", b"?\n")
        except OSError:
            pass

    def first_mark(self) -> int | None:
        """Whether any process has loaded the file, or None if none has even analysed it."""
        try:
            return read_file(f"{self.output}.ran")[0]
        except (OSError, IndexError):
            return None

    def is_loaded_from_elsewhere(self) -> bool:
        """Whether its module came from another file, such as an installed copy or a compiled form."""
        parts = self.path[: -len(".py")].split("/")
        end = len(parts) - (parts[-1] == "__init__")
        for start in range(ROOT.count("/"), end):
            path = file_of(sys.modules.get(".".join(parts[start:end])))
            is_inner = access("/".join([*parts[:start], "__init__.py"]), F_OK)
            if not is_inner and (path.startswith(ROOT) or "-packages/" in path) and not self.is_at(path):
                return True
        return False


ROOT, *ROWS = read_file(f"{FOLDER}/wanted").decode(errors="surrogateescape").split("\n")[:-1]
SOURCES: dict[str, list[Source]] = {}
for row in ROWS:
    SOURCES.setdefault(row.rpartition("/")[2], []).append(Source(row))


def source_at(path: str) -> Source | None:
    for source in SOURCES.get(path.rpartition("/")[2], ()):
        if source.is_at(path):
            return source
    return None


def monitor(monitoring: Any) -> None:
    """Python 3.12 and later."""
    tool = next(number for number in (4, 3) if not monitoring.get_tool(number))
    watched: dict[str, Source] = {}

    def on_start(code: CodeType, _offset: int) -> Any:
        source = watched.get(code.co_filename) or source_at(code.co_filename)
        try:
            if source:
                watched[code.co_filename] = source
            if source and source.lacks_any(code):
                monitoring.set_local_events(tool, code, monitoring.events.LINE)
        except Exception:
            if source:
                source.give_up()
        return monitoring.DISABLE

    def on_line(code: CodeType, line: int) -> Any:
        watched[code.co_filename].mark(line)
        return monitoring.DISABLE

    def stop() -> None:
        for event in monitoring.events.PY_START, monitoring.events.LINE:
            monitoring.register_callback(tool, event, None)

    # Python takes this module apart as it ends, while finalizers still run.
    atexit.register(stop)
    monitoring.use_tool_id(tool, "assay")
    monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
    monitoring.register_callback(tool, monitoring.events.LINE, on_line)
    monitoring.set_events(tool, monitoring.events.PY_START)


class Tracer:
    """Before Python 3.12, follows the changed files that run as scripts, and so get no probes."""

    def __init__(self) -> None:
        self.watched: dict[str, Source] = {}

    def follow(self, code: CodeType, source: Source) -> None:
        import threading

        if sys.gettrace() not in (None, self.on_call):
            source.give_up()
            return
        self.watched[code.co_filename] = source
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def on_call(self, frame: FrameType, _event: str, _value: object) -> Any:
        source = self.watched.get(frame.f_code.co_filename)
        return self.on_line if source and source.lacks_any(frame.f_code) else None

    def on_line(self, frame: FrameType, event: str, _value: object) -> Any:
        if event == "line":
            self.watched[frame.f_code.co_filename].mark(frame.f_lineno)
        return self.on_line

    def stop(self) -> None:
        if sys.gettrace() == self.on_call:
            sys.settrace(None)
            return
        for source in self.watched.values():
            source.give_up()


def probe(loader: Any) -> None:
    """Before Python 3.12. Probed code replaces what the loader returns, so no bytecode file gets it."""
    get_code: Callable[[Any, str], CodeType] = loader.get_code
    probed: dict[int, CodeType] = {}
    tracer = Tracer()

    def get_probed_code(self: Any, name: str) -> CodeType:
        code = get_code(self, name)
        source = source_at(code.co_filename) if type(self) is loader else None
        try:
            if source and source.prepare() and source.probed and source.text == read_file(source.path):
                flags = {f"line_{own[0]}": own for own in source.prepare().values()}
                probes = type("Probes", (Probes,), {"__slots__": tuple(flags)})()
                probes.marks = source.marks
                for flag, own in flags.items():
                    setattr(probes, flag, not source.marks[own[0]])
                code = with_probes(source.probed, probes)
                probed[id(code)] = code
        except Exception:
            pass  # The code goes on without probes, which on_exec notices.
        return code

    def on_exec(code: CodeType, caller: FrameType | None) -> None:
        source = source_at(code.co_filename)
        try:
            if not source or not source.prepare():
                return
            # To trace a module that has a loader of its own would slow the whole suite.
            if caller and caller.f_code.co_name in ("exec_module", "_call_with_frames_removed"):
                source.give_up()
            else:
                tracer.follow(code, source)
        except Exception:
            if source:
                source.give_up()

    def on_audit(event: str, values: tuple[Any, ...]) -> None:
        if event == "exec" and listening and is_code(values[0]) and id(values[0]) not in probed:
            on_exec(values[0], sys._getframe().f_back)

    # Python takes this module apart as it ends, and an audit hook cannot be removed.
    listening = [True]
    atexit.register(listening.clear)
    atexit.register(tracer.stop)
    loader.get_code = get_probed_code
    sys.addaudithook(on_audit)


def runs_project() -> bool:
    """Whether this process has the project's own code, as tox or pip, which only start others, do not."""
    paths = map(file_of, list(sys.modules.values()))
    return any(
        path.startswith(f"{ROOT}/") and "-packages/" not in path and "/bin/" not in path for path in paths
    )


def survey() -> None:
    """Finds the executable lines of the files that nothing has loaded."""
    left = [source for group in SOURCES.values() for source in group if not source.first_mark()]
    for source in left if left and runs_project() else ():
        try:
            if source.is_loaded_from_elsewhere():
                source.give_up()
            elif source.first_mark() is None:
                source.prepare(loaded=False)
        except Exception:
            pass  # This Python cannot compile the file, so it stays unmeasured.


atexit.register(survey)
if hasattr(sys, "monitoring"):
    monitor(sys.monitoring)
else:
    probe(sys.modules["_frozen_importlib_external"].SourceFileLoader)
