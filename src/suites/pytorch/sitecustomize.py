"""Puts each test file that run_test.py starts under watch, and leaves every other Python process as it is."""

import importlib.machinery
import importlib.util
import os
import sys


def run_hidden_sitecustomize() -> None:
    """The one that this file hides may be what finds the dependencies."""
    here = os.path.dirname(os.path.abspath(__file__))
    others = [path for path in sys.path if os.path.abspath(path) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


run_hidden_sitecustomize()
if os.environ.get("BLOCKSMITH_TORCH_TESTS"):
    import blocksmith_torch_guard

    blocksmith_torch_guard.guard_if_test_file()
