import importlib.util
import json
import subprocess
from pathlib import Path

import pytest

import vacate


@pytest.fixture(scope="session")
def command():
    """Runs the `vacate` program that was built with the package, and returns its --json."""
    program = Path(vacate.__file__).parents[2] / "vacate"

    def run(*words):
        done = subprocess.run([program, *map(str, words), "--json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture(params=["numpy", "torch", "jax"])
def arrays(request):
    """The name of each library that has arrays on the CPU."""
    if importlib.util.find_spec(request.param) is None:
        pytest.skip(f"{request.param} is not installed")
    return request.param
