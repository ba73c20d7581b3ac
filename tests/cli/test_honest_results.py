"""Results that must not mislead, from the command line and from Python."""

import csv
import json
import pickle
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import refusal, result, run

import vacate

CASES = Path(__file__).parents[1] / "plan" / "cases"
QUICK = ["--updates", 2, "--episodes", 6, "--threads", 1]


def test_an_episode_with_a_death_is_emptied_and_not_cleared(tmp_path: Path) -> None:
    words = ["--room", CASES / "fire_at_exit.txt", "--people", 100, "--policy", "floor-field"]
    summary = result("eval", *words, "--episodes", 3)
    assert summary["casualties"] > 0
    assert (summary["cleared"], summary["emptied"]) == (0, 1)
    played = result("play", *words)
    assert (played["cleared"], played["emptied"]) == (False, True)

    result("eval", "--ignitions", 1, "--episodes", 200, "--csv", tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    assert {row["cleared"] for row in rows} == {"0", "1"}
    assert all((row["cleared"] == "1") == (row["evacuated"] == "18") for row in rows)

    rooms = vacate.Rooms(50, ignitions=3, fire_spread=0.5)
    for _ in range(60):
        rooms.step(rooms.nearest())
    sums = rooms.statistics()
    assert sums["cleared"] < sums["emptied"] == sums["episodes"]
    assert pickle.loads(pickle.dumps(rooms)).statistics() == sums
    state = rooms.state()
    rooms.set_state(state | {"finished": state["finished"][:, :56].copy()})
    assert rooms.statistics()["emptied"] == sums["cleared"]


def test_where_people_die_policies_are_compared_by_casualties(tmp_path: Path) -> None:
    text = run("train", *QUICK, "--ignitions", 3, "--device", "cpu", "--out", tmp_path).stdout
    assert "casualties   cleared\ntrained" in text
    assert "steps" not in run("report", tmp_path).stdout.splitlines()[0]
    assert "Steps, " not in (tmp_path / "report.html").read_text()


def test_an_earlier_run_with_deaths_is_not_reported_as_cleared(tmp_path: Path) -> None:
    released = Path(__file__).parents[1] / "run" / "released" / "format-1" / "routes"
    folder = shutil.copytree(released, tmp_path / "run")

    def shares() -> list[float | None]:
        (report,) = json.loads(run("report", folder, "--json").stdout)["runs"]
        return [report["cleared"], report["emptied"]]

    assert shares() == [1, 1]
    saved = json.loads((folder / "result.json").read_text())
    (folder / "result.json").write_text(json.dumps(saved | {"casualties": 2.5}))
    assert shares() == [None, 1]


@pytest.mark.parametrize("policy", ["nearest", "routes", "floor-field", "bdi"])
def test_only_crowds_have_seconds_and_every_result_names_its_policy(
    policy: str, tmp_path: Path
) -> None:
    crowd = policy in ("floor-field", "bdi")
    words = ["--policy", policy, "--room", "hall:20", "--people", 9]
    rows, ways = tmp_path / "rows.csv", tmp_path / "ways.txt"
    for figures in (
        result("eval", *words, "--episodes", 2, "--csv", rows),
        result("play", *words, "--trajectories", ways),
        vacate.evaluate(policy, room="hall:20", people=9, episodes=2),
    ):
        assert (figures["policy"], figures["unreachable"]) == (policy, 0)
        assert figures["time_s"] == (pytest.approx(0.3 * figures["steps"]) if crowd else None)
    assert bool(next(csv.DictReader(rows.read_text().splitlines()))["time_s"]) == crowd
    assert ("framerate" in ways.read_text()) == crowd
    assert (" s)" in run("eval", *words, "--episodes", 2).stdout) == crowd
    assert (" s)" in run("play", *words).stdout) == crowd


def test_nearest_is_shown_beside_routes() -> None:
    words = ["--room", CASES / "wide_exit.txt", "--people", 600, "--episodes", 3]
    summary = result("eval", *words)
    assert summary["routes"]["steps"] < 0.7 * summary["steps"]
    assert "--policy routes takes" in run("eval", *words).stdout


def test_sealing_floor_is_refused_unless_it_is_allowed() -> None:
    words = ["--room", CASES / "wings.txt", "--close-exit", "2,10", "--people", 10]
    message = refusal("eval", *words)
    assert all(part in message for part in ("12 floor cells", "1,6 to 3,9", "--allow-sealed"))
    with pytest.raises(vacate.InputError, match="seals"):
        vacate.Rooms(room=CASES / "wings.txt", close_exit="2,10", people=10)
    assert result("eval", *words, "--allow-sealed", "--episodes", 1)["unreachable"] == 12
    assert result("eval", *words, "--exit", "0,7", "--episodes", 1)["unreachable"] == 0


def test_a_saved_policy_runs_in_its_own_rooms_from_any_folder(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    shutil.copy(CASES / "wings.txt", tmp_path)
    monkeypatch.chdir(tmp_path)
    rooms = ["--room", "wings.txt", "--exit", "0,2", "--neighbours", 8, "--density", 0.5]
    trained = result("train", *QUICK, *rooms, "--out", "run")
    monkeypatch.chdir(tmp_path.parent)
    policy = ["--policy", tmp_path / "run"]
    again = result("eval", *policy, "--episodes", 6)
    assert again["plan"]["fingerprint"] == trained["plan"]["fingerprint"]
    assert again["person_steps"] == trained["person_steps"]
    assert vacate.evaluate(tmp_path / "run", episodes=6)["person_steps"] == again["person_steps"]
    assert result("play", *policy, "--people", 3)["people"] == 3
    elsewhere = result("eval", *policy, "--room", "paper", "--episodes", 1)["settings"]
    assert (elsewhere["neighbours"], elsewhere["exit"], elsewhere["density"]) == (8, [], None)
    assert result("train", "--out", tmp_path / "run", "--resume", "--updates", 3)["updates"] == 3


def test_generated_plans_stay_the_runs_own_under_another_seed(tmp_path: Path) -> None:
    trained = result("train", *QUICK, "--room", "obstacles:9", "--seed", 4, "--out", tmp_path)
    again = result("eval", "--policy", tmp_path, "--seed", 5, "--episodes", 1)
    assert again["plan"] == trained["plan"]


def test_a_delay_is_no_jam(tmp_path: Path) -> None:
    (tmp_path / "file.txt").write_text("E....P\n")
    words = ["--room", tmp_path / "file.txt", "--policy", "floor-field", "--k-s", 100]

    def heat_map(*more: object) -> np.ndarray:
        result("play", *words, *more, "--heatmap", tmp_path / "heat.png")
        return np.asarray(Image.open(tmp_path / "heat.png"))

    assert np.array_equal(heat_map("--delay", 30, "--delay-spread", 30), heat_map())


def test_a_signal_ends_a_long_bound() -> None:
    def ring(*_: object) -> None:
        raise KeyboardInterrupt

    # Left alone, this matching takes far longer than the tests may.
    rooms = vacate.Rooms(2000, room="hall:400", density=0.9)
    previous = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            rooms.bound("matching")
    finally:
        signal.signal(signal.SIGALRM, previous)
