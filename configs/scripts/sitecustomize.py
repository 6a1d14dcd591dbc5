"""Adds the packages of each prefix in $EBPYTHONPREFIXES to this Python.

Unlike $PYTHONPATH, that variable serves several versions of Python at once, has .pth files read, and leaves a virtual
environment in front. Set $EBPYTHONPREFIXES_DEBUG to see what is added. Python 2.7 runs this file too.
"""

import os
import site
import sys


def _add_prefixes():
    # type: () -> None
    prefixes = [prefix for prefix in os.environ.get("EBPYTHONPREFIXES", "").split(os.pathsep) if prefix]
    if not prefixes:
        return
    # Inside a virtual environment, sys.prefix is that environment.
    home = os.path.join(getattr(sys, "real_prefix", getattr(sys, "base_prefix", sys.prefix)), "")
    own = [folder for folder in sys.path if folder.startswith(home)]
    for prefix in prefixes:
        folder = os.path.join(prefix, "lib", "python%d.%d" % sys.version_info[:2], "site-packages")
        exists = os.path.isdir(folder)
        if os.environ.get("EBPYTHONPREFIXES_DEBUG"):
            sys.stderr.write("EBPYTHONPREFIXES: %s %s\n" % ("adding" if exists else "there is no", folder))
        if exists:
            site.addsitedir(folder)
    # A module's package wins over the copy that came with the interpreter.
    sys.path[:] = [folder for folder in sys.path if folder not in own] + own


_add_prefixes()
