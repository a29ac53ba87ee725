"""A styled prompt loses its colour codes where the output is no terminal, as all other output does."""

import subprocess
import sys

for function in ("prompt", "confirm"):
    program = f"import click; click.{function}(click.style('Proceed', fg='green'))"
    shown = subprocess.check_output([sys.executable, "-c", program], input="y\n", text=True)
    assert "Proceed" in shown and "\x1b" not in shown, repr(shown)
