"""The table of `./run bench` is printed, and its two loops move the same bytes."""

import runpy
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[2] / "bench"


@pytest.fixture(autouse=True)
def bench_modules(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)


def test_both_loops_write_and_read_the_same(command):
    from measure import Machine
    from step_rows import cases, fixed_action, python_loop

    machine = Machine({"device": "cpu", "threads": 1}, seconds=0.001, bandwidth=1)
    for case in (case for case in cases() if case.rooms == 4096 and case.path != "policy"):
        rooms, step = python_loop(case, machine)
        written = step()
        names = [name for name in dir(written) if name[0] != "_" and hasattr(written, name)]
        action = rooms.nearest() if case.path == "packed" else fixed_action(rooms)
        ours = action.nbytes + sum(getattr(written, name).nbytes for name in names)

        options = {**case.room, **case.seen, "path": case.path, "rooms": 4096, "seconds": 0.001}
        words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        theirs = command("bench", "--device", "cpu", "--no-copy", *words)
        assert ours / 4096 == pytest.approx(theirs["bytes_per_s"] / theirs["room_steps_per_s"]), (
            case
        )


def test_the_table_has_a_rate_and_a_limit_in_every_row(monkeypatch, capsys):
    only = "^(fire|Gymnasium, reuse|rendering to GIF)$"
    monkeypatch.setattr(sys, "argv", ["table.py", "--seconds", "0.001", "--only", only])
    runpy.run_path(str(BENCH / "table.py"), run_name="__main__")
    rows = [line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines()[4:]]
    assert len(rows) == 5
    assert all(float(cell.split()[0]) > 0 for row in rows for cell in row[5:])
