"""What an installation gives a user, away from the checkout.

The test of a git URL builds everything again, so it runs only when VACATE_TEST_PIP is set.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"
TOOLS = Path(sys.executable).parent
CONFIGURE = [TOOLS / "cmake", "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={TOOLS / 'ninja'}"]
OUTSIDE = Path(__file__).with_name("outside")


@pytest.fixture
def run(tmp_path):
    def run(*words, **variables):
        unset = {"PYTHONPATH", "LD_LIBRARY_PATH"}
        environment = {k: v for k, v in os.environ.items() if k not in unset} | variables
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def python_lines():
    """Every Python sample in the README and the package's manual, as one program."""
    pages = [*ROOT.glob("README.md"), ROOT / "docs" / "python.md"]
    text = "".join(page.read_text() for page in pages)
    samples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert samples
    return "\n".join(samples)


def check_package(run, python, command, **variables):
    words = [
        "train",
        "--updates",
        "20",
        "--episodes",
        "8",
        "--out",
        "runs/paper-1",
        "--threads",
        "1",
        "--json",
    ]
    assert json.loads(run(*command, *words, **variables))["updates"] == 20
    run(python, "-c", python_lines(), **variables)
    package = Path(run(python, "-c", "import vacate; print(*vacate.__path__)", **variables).strip())
    assert not package.is_relative_to(ROOT)
    assert (package / "py.typed").exists()
    assert "class Rooms:" in (package / "_core.pyi").read_text()


def test_an_outside_project_finds_the_installed_libraries(run, tmp_path):
    run(TOOLS / "cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    run(*CONFIGURE, "-S", OUTSIDE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(TOOLS / "cmake", "--build", "build")

    ours = json.loads(run(prefix / "bin" / "vacate", "eval", "--device", "cpu", "--json"))
    theirs = json.loads(run(tmp_path / "build" / "evacuate"))
    assert (theirs["steps"], theirs["cleared"]) == (ours["steps"], 1)
    assert run(tmp_path / "build" / "learn") == "5 Float"


def test_an_outside_project_can_add_the_sources(run):
    options = [f"-DVACATE_SOURCE={ROOT}", f"-DPython_EXECUTABLE={sys.executable}"]
    run(*CONFIGURE, "-S", OUTSIDE, "-B", "build", *options, "-DVACATE_CUDA=OFF")
    # The library's own sources are compiled elsewhere; this is the user's side of the build.
    run(TOOLS / "ninja", "-C", "build", "CMakeFiles/evacuate.dir/evacuate.cpp.o")
    link = run(TOOLS / "ninja", "-C", "build", "-t", "commands", "-s", "learn")
    assert all(name in link for name in ("libvacate_torch.a", "libvacate_core.a", "-ltorch_cpu"))


def test_a_wheel_installs_in_a_new_environment(run, tmp_path):
    # Beside build/ and with its tools, so that ccache has most of the objects already.
    build = ["--no-deps", "--no-build-isolation", f"--config-settings=build-dir={ROOT}/build-wheel"]
    cached = dict.fromkeys(
        ["CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_CUDA_COMPILER_LAUNCHER"],
        shutil.which("ccache") or "",
    )
    path = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"
    run(TOOLS / "pip", "wheel", *build, ROOT, PATH=path, CCACHE_BASEDIR=str(ROOT), **cached)
    run(sys.executable, "-m", "venv", "--without-pip", "new")
    tools = tmp_path / "new" / "bin"
    install = ["pip", "install", "--system-certs", "--python", tools / "python"]
    run(TOOLS / "uv", *install, *tmp_path.glob("vacate-*.whl"))
    check_package(run, tools / "python", [tools / "vacate"])


@pytest.mark.skipif("VACATE_TEST_PIP" not in os.environ, reason="VACATE_TEST_PIP is not set")
def test_pip_installs_it_from_git(run, tmp_path):
    run(sys.executable, "-m", "venv", "new")
    tools = tmp_path / "new" / "bin"
    run(tools / "pip", "install", f"git+file://{ROOT}")
    check_package(run, tools / "python", [tools / "vacate"])
