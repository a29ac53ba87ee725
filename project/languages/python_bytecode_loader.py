"""Offers Python the bytecode that assay's set-up compiled, for a module that has none of its own.

That bytecode records a hash of its source, which Python checks before it uses any.
"""

import _imp
from importlib.machinery import SourceFileLoader
from os.path import normpath

read = SourceFileLoader.get_data
translate = SourceFileLoader.source_to_code


def serve_from(store: str) -> None:
    def get_data(loader: SourceFileLoader, path: str) -> bytes:
        try:
            return read(loader, path)
        except FileNotFoundError as missing:
            # A loader that transforms the source must still be given the source.
            is_plain = type(loader) is SourceFileLoader and SourceFileLoader.source_to_code is translate
            if not (is_plain and isinstance(path, str) and path.endswith(".pyc")):
                raise
            try:
                return read(loader, store + normpath(path).replace("/__pycache__/", "/"))
            except OSError:
                raise missing from None

    if _imp.check_hash_based_pycs != "never":
        SourceFileLoader.get_data = get_data  # type: ignore[method-assign, assignment]
