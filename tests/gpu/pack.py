"""Carries a build to a machine that has PyTorch and a driver, and nothing else."""

import lzma
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

PROGRAMS = ["vacate", "vacate-torch", "rooms_test", "crowd_test", "graph_test", "learn_tests"]
ARCHIVE = "programs.tar.xz"
# Every machine has its own of these; PyTorch's come with PyTorch.
SYSTEM_LIBRARIES = re.compile(r"/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|gomp)\.so|/site-packages/")


def libraries_of(binary: Path) -> dict[str, str]:
    """The paths of those that it names itself and that must travel, by name."""
    needed = subprocess.check_output(["readelf", "-d", binary], text=True)
    found = re.findall(r"(\S+) => (/\S+)", subprocess.check_output(["ldd", binary], text=True))
    return {
        name: path
        for name, path in found
        if f"[{name}]" in needed and not SYSTEM_LIBRARIES.search(path)
    }


def pack(build: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        (copy / "lib").mkdir()
        litter = shutil.ignore_patterns("CMakeFiles", "*.cmake", "*.a", "__pycache__")
        shutil.copytree(build / "python", copy / "python", ignore=litter)
        modules = [str(file.relative_to(build)) for file in build.glob("python/vacate/*.so")]
        for name in [*PROGRAMS, "libkernel_times.so", *modules]:
            subprocess.run(["strip", "-o", copy / name, build / name], check=True)
            for soname, path in libraries_of(build / name).items():
                shutil.copy(path, copy / "lib" / soname)

        # Each program holds the whole library, so the window must reach from one to the next.
        filters = [{"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 64 << 20}]
        folder.mkdir(parents=True, exist_ok=True)
        with (
            lzma.open(folder / ARCHIVE, "w", filters=filters) as file,
            tarfile.open(fileobj=file, mode="w") as archive,
        ):
            archive.add(copy, ".")
    return folder / ARCHIVE


def unpack(folder: Path, into: Path) -> Path:
    with tarfile.open(folder / ARCHIVE) as archive:
        archive.extractall(into, filter="data")
    return into
