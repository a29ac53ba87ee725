"""Tests that CI has no time for. They run if ASSAY_SLOW_TESTS is set."""

import os

import pytest

slow = pytest.mark.skipif("ASSAY_SLOW_TESTS" not in os.environ, reason="it is slow; set ASSAY_SLOW_TESTS=1")


def cases(names, *slow_names):
    return [pytest.param(name, marks=slow if name in slow_names else ()) for name in names]
