"""What a build asks of the compiler, and what it leaves to the machine that runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"
# The distribution's own, which is older wherever GCC 16 was added to it.
SYSTEM_COMPILER = Path("/usr/bin/g++")


def output(*words, **variables):
    done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def old_compiler():
    if not SYSTEM_COMPILER.exists() or int(output(SYSTEM_COMPILER, "-dumpversion")[1][:2]) >= 16:
        pytest.skip("there is no older GCC")
    return str(SYSTEM_COMPILER)


def test_an_older_compiler_gets_one_message(old_compiler, tmp_path):
    cmake = Path(sys.executable).with_name("cmake")
    for words in ([ROOT / "run", "train"], [cmake, "-S", ROOT, "-B", tmp_path]):
        code, text = output(*words, CXX=old_compiler)
        assert code == 1
        assert "needs GCC 16 or later" in text
        assert text.count("Error") <= 1


@pytest.mark.parametrize("pattern", ["vacate", "vacate-torch", "python/vacate/*.so"])
def test_nothing_is_asked_of_the_machines_libstdcxx(pattern):
    files = list(BUILD.glob(pattern))
    assert files
    for file in files:
        assert not re.search(r"GLIBCXX|CXXABI|@GCC_\d\d", output("nm", "--dynamic", file)[1]), file


def test_the_package_works_after_an_older_libstdcxx_is_loaded(old_compiler, tmp_path):
    library = output(old_compiler, "-print-file-name=libstdc++.so.6")[1].strip()
    train = [
        BUILD / "vacate",
        "train",
        "--updates",
        "1",
        "--episodes",
        "1",
        "--out",
        tmp_path / "a",
    ]
    program = f"""if True:
        import pytest, torch, vacate
        assert vacate.evaluate({str(tmp_path / "a")!r}, episodes=3)["cleared"] == 1
        with pytest.raises(vacate.InputError, match="does not fit|no such|has no"):
            vacate.evaluate({str(tmp_path)!r})"""
    for words in (train, [sys.executable, "-c", program]):
        code, text = output(*words, LD_PRELOAD=library, PYTHONPATH=str(BUILD / "python"))
        assert code == 0, text
