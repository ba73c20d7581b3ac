"""The `vacate` command. It lies outside the package, whose import would take longer than it."""

import os
import signal
import sys
from importlib.util import find_spec


def _folder(package: str) -> str:
    spec = find_spec(package)
    return spec.submodule_search_locations[0] if spec and spec.submodule_search_locations else ""


def main() -> None:
    program = os.path.join(_folder("vacate"), "bin", "vacate")
    # LibTorch is that of the torch which this Python would import, wherever it was installed.
    torch = _folder("torch")
    folders = [torch and os.path.join(torch, "lib"), os.environ.get("LD_LIBRARY_PATH")]
    environment = {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program, [program, *sys.argv[1:]], environment)
