"""Times every feature beside its limit, and prints a Markdown table. See docs/benchmarks.md."""

import argparse
import re

import step_rows
import task_rows
import training_rows
import versus
from measure import Machine, command, figure, print_row


def print_features(args: argparse.Namespace) -> Machine:
    options = {"device": args.device, "threads": args.threads}
    probe, _ = command("bench", rooms=1, seconds=0.01, **options)
    machine = Machine(options, args.seconds, probe["copy_bytes_per_s"])
    hardware = ", ".join(f"{key} {value}" for key, value in probe["hardware"].items())
    print(f"{hardware}; a copy moves {machine.bandwidth / 1e9:.1f} GB/s\n")
    print_row("feature", "size", "per second", "C++", "command", "Python", "limit", "gap")
    print_row(*["---"] * 3, *["--:"] * 5)
    for group in (step_rows, task_rows, training_rows):
        for feature, measure in group.rows(machine):
            if re.search(args.only, feature):
                row = measure()
                rates = map(figure, (row.cpp, row.command, row.python, row.limit))
                print_row(row.feature, row.size, row.unit, *rates, figure(row.gap))
    return machine


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="the features to time")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1, help="0 is all cores (default: 1)")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each figure")
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=versus.TABLES,
        help="then race these, or all; only JAX follows --device",
    )
    args = parser.parse_args()

    machine = print_features(args)
    if args.peers is not None:
        for name in args.peers or versus.TABLES:
            print()
            versus.TABLES[name](machine)


if __name__ == "__main__":
    main()
