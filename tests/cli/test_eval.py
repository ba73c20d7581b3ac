"""`vacate eval`: its keys, its rows, and the policies that it takes."""

import csv
from pathlib import Path
from statistics import mean

import pytest
from program import refusal, result


def test_the_means_are_those_of_the_rows(tmp_path: Path) -> None:
    file = tmp_path / "rows.csv"
    summary = result("eval", "--policy", "nearest", "--episodes", 200, "--csv", file)
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert len(rows) == summary["episodes"] == 200
    for key in ("steps", "person_steps", "bound", "cleared", "evacuated", "casualties"):
        assert summary[key] == pytest.approx(mean(float(row[key]) for row in rows))
        low, high = summary["ci95"][key]
        assert low <= summary[key] <= high
    assert summary["steps_p95"] == sorted(int(row["steps"]) for row in rows)[189]


def test_random_takes_as_long_as_the_reference_when_it_is_given_the_time() -> None:
    assert result("eval", "--policy", "random", "--episodes", 100)["cleared"] == 0
    patient = result("eval", "--policy", "random", "--episodes", 500, "--max-steps", 10**6)
    assert patient["cleared"] == 1
    assert patient["steps"] == pytest.approx(2400, rel=0.1)


def test_fire_has_casualties_and_no_bound() -> None:
    summary = result("eval", "--ignitions", 2, "--episodes", 100)
    assert summary["casualties"] > 0
    assert summary["evacuated"] + summary["casualties"] <= 18 + 1e-9
    assert (summary["bound"], summary["bound_method"]) == (None, "none")


def test_a_saved_run_evaluates_as_it_did_after_training(tmp_path: Path) -> None:
    trained = result("train", "--out", tmp_path / "run", "--updates", 20, "--episodes", 10)
    again = result("eval", "--policy", tmp_path / "run", "--episodes", 10)
    for key in ("steps", "person_steps", "bound", "steps_p95", "cleared"):
        assert again[key] == trained[key]


def test_a_folder_that_holds_no_run_is_refused(tmp_path: Path) -> None:
    assert str(tmp_path) in refusal("eval", "--policy", tmp_path)
