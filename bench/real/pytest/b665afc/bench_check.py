"""With no path on the command line, the options of tests/conftest.py are still known."""

import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as project:
    tests = Path(project, "tests")
    tests.mkdir()
    (tests / "conftest.py").write_text("def pytest_addoption(parser):\n    parser.addoption('--speed')\n")
    (tests / "test_speed.py").write_text("def test(pytestconfig):\n    assert pytestconfig.option.speed\n")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "--speed", "slow"], cwd=project, check=True)
