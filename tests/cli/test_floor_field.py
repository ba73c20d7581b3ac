"""The floor field's defaults against the RiMEA guideline, and trajectories as PedPy reads them."""

from collections.abc import Callable
from pathlib import Path
from statistics import mean

import crowd_plans as plans
import numpy as np
import pedpy
import pytest
import shapely
from crowd_plans import CELL, Grid, followed, saved
from program import refusal, result, run

POLICY = ("--policy", "floor-field")


@pytest.mark.parametrize("plan", [plans.corridor, plans.slanted_corridor])
def test_rimea_1_forty_metres_take_26_to_34_seconds(
    plan: Callable[[], Grid], tmp_path: Path
) -> None:
    rows = tmp_path / "rows.csv"
    result("eval", *POLICY, "--room", saved(plan(), tmp_path), "--episodes", 100, "--csv", rows)
    seconds = np.genfromtxt(rows, delimiter=",", names=True)["time_s"]
    assert 26 <= seconds.min() <= seconds.max() <= 34


def test_rimea_6_twenty_people_round_a_corner(tmp_path: Path) -> None:
    room = ("--room", saved(plans.corner(), tmp_path), "--zone", "26,1:30,15=20")
    floor = shapely.box(0.4, 0.4, 12.4, 2.4) | shapely.box(10.4, 0.4, 12.4, 12.8)
    for seed in range(5):
        people = followed(tmp_path, *POLICY, *room, "--seed", seed).data.groupby("id")
        assert len(people) == 20
        for _, way in people:
            assert floor.contains_properly(shapely.LineString(way[["x", "y"]]))
            assert way.y.iloc[-1] == pytest.approx(12.7)


@pytest.mark.parametrize("door", [2, 3])
def test_rimea_9_half_the_doors_take_twice_as_long(door: int, tmp_path: Path) -> None:
    words = ("eval", *POLICY, "--room", saved(plans.hall(door), tmp_path), "--people", 1000)

    def seconds(doors: int, *more: str) -> float:
        runs = [result(*words, *more, "--episodes", 1, "--seed", seed) for seed in range(10)]
        for each in runs:
            assert len(each["exits"]) == doors
            assert sum(exit["people"] for exit in each["exits"]) == 1000
        return float(mean(each["time_s"] for each in runs))

    assert 1.6 <= seconds(2, "--close-exit", "0,0:0,76") / seconds(4) <= 2.4


@pytest.mark.parametrize("door", [2, 3])
def test_the_flow_through_a_crowded_door_is_realistic(door: int, tmp_path: Path) -> None:
    room = ("--room", saved(plans.one_door(door), tmp_path), "--people", 300)
    threshold = pedpy.MeasurementLine([(0, 31 * CELL), (32 * CELL, 31 * CELL)])
    for seed in range(3):
        ways = followed(tmp_path, *POLICY, *room, "--seed", seed)
        passed, crossings = pedpy.compute_n_t(traj_data=ways, measurement_line=threshold)
        assert len(crossings) == 300
        steady = passed[passed.cumulative_pedestrians.between(30, 270)]
        flow = np.polyfit(steady.time, steady.cumulative_pedestrians, 1)[0]
        assert 1.2 <= flow / (door * CELL) <= 2.0


def test_every_cell_of_a_wide_exit_is_used(tmp_path: Path) -> None:
    room = ("--room", saved(plans.one_door(10), tmp_path), "--people", 600)
    for seed in range(3):
        used = followed(tmp_path, *POLICY, *room, "--seed", seed).data.groupby("id").x.nth(-2)
        assert len(used.value_counts()) == 10
        assert used.value_counts().min() >= 600 / 10 / 2


@pytest.mark.parametrize("policy", ["nearest", "random", "floor-field", "bdi"])
def test_trajectories_agree_with_the_evaluation(policy: str, tmp_path: Path) -> None:
    words = ("--policy", policy, "--room", "lopsided", "--ignitions", 1)
    ways = followed(tmp_path, *words)
    summary = result("eval", *words, "--episodes", 1, "--count-exits")
    assert not ways.data.duplicated(["frame", "x", "y"]).any()
    # Without the closing frames of those who left, which are off the middle of the cell.
    data = ways.data[np.isclose(ways.data[["x", "y"]] % CELL, CELL / 2).all(axis=1)]
    assert len(ways.data) - len(data) == summary["evacuated"]
    assert len(data) == 50 + summary["person_steps"]
    assert data.frame.max() / ways.frame_rate == pytest.approx(
        summary["time_s"] or summary["steps"]
    )
    strides = data.groupby("id")[["frame", "x", "y"]].diff().dropna()
    assert (strides.frame == 1).all()
    assert strides[["x", "y"]].abs().max(axis=None) == pytest.approx(CELL)
    for exit in summary["exits"]:
        x, y = (exit["col"] + 0.5) * CELL, (11.5 - exit["row"]) * CELL
        assert (np.isclose(data.x, x) & np.isclose(data.y, y)).sum() == exit["people"]


def test_the_crowds_have_eight_neighbours_unless_told() -> None:
    assert result("eval", *POLICY, "--episodes", 1)["settings"]["neighbours"] == 8
    assert (
        result("eval", *POLICY, "--episodes", 1, "--neighbours", 4)["settings"]["neighbours"] == 4
    )


def test_a_delay_adds_to_the_time_and_to_the_step_limit() -> None:
    prompt, late = result("eval", *POLICY), result("eval", *POLICY, "--delay", 600)
    assert late["cleared"] == 1
    assert late["time_s"] - prompt["time_s"] == pytest.approx(600, abs=1)


def test_mistakes_are_named(tmp_path: Path) -> None:
    assert "--friction" in refusal("eval", *POLICY, "--friction", 88)
    assert "--k-s has no effect" in run("eval", "--k-s", 2).stderr
    assert "single plan" in refusal("eval", "--room", "paper,lopsided", "--count-exits")
    plan = saved(plans.corridor(), tmp_path)
    assert "being read" in refusal("play", "--room", plan, "--trajectories", plan)
    assert "--frames" in refusal("play", "--trajectories", tmp_path / "ways.txt", "--frames", 0)
    assert list(tmp_path.iterdir()) == [plan]
