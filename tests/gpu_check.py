"""Everything that needs a GPU, in one results file. It fetches nothing.

`./run gpu-check` checks the programs in build/. For a machine that cannot build them,
`./run gpu-check --pack DIR` builds them against the PyTorch and the Python that it has, and
`./run gpu-check --prebuilt DIR` checks them there.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from gpu.checks import GROUPS, ROOT, Check, Figures, Setup
from gpu.pack import pack, unpack

Result = dict[str, Any]


def environment(programs: Path) -> dict[str, str]:
    libraries = [programs / "lib"]
    if (torch := importlib.util.find_spec("torch")) and torch.origin:
        packages = Path(torch.origin).parents[1]
        libraries += [packages / "torch" / "lib", packages / "nvidia" / "cu13" / "lib"]

    def prepend(name: str, folders: list[Path]) -> str:
        return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(name)]))

    return os.environ | {
        "PATH": prepend("PATH", [programs]),
        "LD_LIBRARY_PATH": prepend("LD_LIBRARY_PATH", libraries),
        "PYTHONPATH": prepend("PYTHONPATH", [programs / "python"]),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }


def kernel_times(errors: str) -> list[Result]:
    """From the lines of gpu/kernel_times.cpp, the slowest in all first."""
    rows = [line.split("\t")[1:] for line in errors.splitlines() if line.startswith("kernel\t")]
    whole = sum(int(nanoseconds) for _, nanoseconds, _ in rows)
    kernels = [
        {
            "kernel": name,
            "launches": int(count),
            "microseconds": int(nanoseconds) / int(count) / 1e3,
            "share": int(nanoseconds) / whole,
        }
        for count, nanoseconds, name in rows
    ]
    return sorted(kernels, key=lambda kernel: kernel["share"], reverse=True)


def attempt(check: Check, programs: Path, earlier: dict[str, Figures]) -> Result:
    """A result with `fault` has failed."""
    variables = environment(programs)
    if check.light:
        variables["VACATE_TEST_LIGHT"] = "1"
    if check.profiled:
        variables["CUDA_INJECTION64_PATH"] = str(programs / "libkernel_times.so")
    try:
        done = subprocess.run(
            check.command, env=variables, capture_output=True, text=True, timeout=150
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return {"fault": str(error)}
    if done.returncode != 0:
        return {"fault": f"exit code {done.returncode}\n{(done.stdout + done.stderr)[-6000:]}"}
    if check.profiled:
        kernels = kernel_times(done.stderr)
        return {"kernels": kernels} if kernels else {"fault": f"no kernel was timed\n{done.stderr}"}
    if not check.figures:
        return {"output": done.stdout[-300:]}
    figures = json.loads(done.stdout)
    fault = check.judge(figures, earlier) if check.judge else None
    earlier[check.name] = figures
    return {"figures": figures} | ({"fault": fault} if fault else {})


def run(check: Check, programs: Path, earlier: dict[str, Figures]) -> Result:
    start = time.monotonic()
    result = attempt(check, programs, earlier)
    passed, seconds = "fault" not in result, round(time.monotonic() - start, 1)
    shown = [f"{key} {result['figures'][key]:.4g}" for key in check.figures if "figures" in result]
    print("ok  " if passed else "FAIL", f"{seconds:5}s", check.name, *shown, sep="  ")
    for each in result.get("kernels", [])[:4]:
        print(f"{each['share']:12.0%} {each['microseconds']:9.1f} us  {each['kernel'][:70]}")
    if not passed:
        print(result["fault"][-1500:])
    sys.stdout.flush()
    about = {"name": check.name, "command": check.command, "passed": passed, "seconds": seconds}
    return about | result


def targets(done: list[tuple[Check, Result]]) -> list[Result]:
    """A missed target is reported, and fails nothing: they are set for one kind of GPU."""
    rows = []
    for target in dict.fromkeys(check.target for check, _ in done if check.target):
        values = [
            target.figure(r["figures"]) for c, r in done if c.target == target and r["passed"]
        ]
        best = min if target.lower_is_better else max
        figure = best(values, default=None)
        met = figure is not None and best(figure, target.goal) == figure
        rows.append({"name": target.name, "target": target.goal, "figure": figure, "met": met})
    return rows


def check_all(options: argparse.Namespace, scratch: Path) -> int:
    programs = unpack(options.prebuilt, scratch / "programs") if options.prebuilt else options.build
    setup = Setup(options.device, scratch)
    # Without a GPU the tests would be skipped, and so pass.
    first = Check(
        "the device", setup.vacate("bench --rooms 1 --seconds 0.01"), ["copy_bytes_per_s"]
    )
    if not (probe := run(first, programs, {}))["passed"]:
        return 2

    options.out.parent.mkdir(parents=True, exist_ok=True)
    done: list[tuple[Check, Result]] = []
    earlier: dict[str, Figures] = {}
    for group in options.only:
        for check in GROUPS[group](setup):
            done.append((check, {"group": group} | run(check, programs, earlier)))
            report = {"hardware": probe["figures"]["hardware"], "targets": targets(done)}
            report["checks"] = [result for _, result in done]
            options.out.write_text(json.dumps(report, indent=1) + "\n")

    print(f"\n{probe['figures']['hardware']['name']}, beside the targets for an H100")
    for row in targets(done):
        figure = "not measured" if row["figure"] is None else f"{row['figure']:.3g}"
        print(
            f"{'met ' if row['met'] else 'MISS'} {figure:>12} {row['target']:8.3g}  {row['name']}"
        )
    failed = sum(not result["passed"] for _, result in done)
    print(f"{len(done) - failed} passed, {failed} failed\nThe results are in {options.out}")
    return 1 if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./run gpu-check", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--pack", type=Path, metavar="DIR", help="only build and gather")
    parser.add_argument("--torch", metavar="VERSION", help="to pack for (default: 2.11.0)")
    parser.add_argument("--python", metavar="PROGRAM", help="to pack for (default: python3)")
    parser.add_argument("--prebuilt", type=Path, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--out", type=Path, default=ROOT / "build/gpu-check.json", metavar="FILE")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.pack:
        archive = pack(options.build, options.pack)
        print(f"{archive} has {archive.stat().st_size / 2**20:.1f} MiB")
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        return check_all(options, Path(scratch))


if __name__ == "__main__":
    sys.exit(main())
