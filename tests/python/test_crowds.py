"""Both crowds give from Python what they give on the command line."""

import json
import pickle

import gymnasium
import numpy as np
import pytest

import vacate

HALL = {"room": "hall:14x20", "people": 30}
WORDS = ["--room", "hall:14x20", "--people", 30, "--device", "cpu"]


@pytest.mark.parametrize(
    ("crowd", "words"),
    [
        ("floor-field", ["--policy", "floor-field"]),
        (vacate.FloorField(k_s=2, delay=3), ["--policy", "floor-field", "--k-s", 2, "--delay", 3]),
        ("bdi", ["--policy", "bdi"]),
        (vacate.Bdi(bomb=(4, 5), alpha=0.9), ["--policy", "bdi", "--bomb", "4,5", "--alpha", 0.9]),
    ],
)
def test_evaluations_and_trajectories_are_the_commands(command, tmp_path, crowd, words):
    ours = vacate.evaluate(crowd, episodes=6, **HALL)
    printed = command("eval", *words, *WORDS, "--episodes", 6)
    assert ours == {key: printed[key] for key in ours}
    assert ours["evacuated"] > 15
    command("play", *words, *WORDS, "--episode", 2, "--trajectories", tmp_path / "ways.txt")
    assert vacate.trajectories(crowd, episode=2, **HALL) == (tmp_path / "ways.txt").read_text()


@pytest.mark.parametrize("crowd", [vacate.FloorField(friction=0.5), vacate.Bdi(police=2)])
def test_stepping_by_hand_gives_the_evaluations_episodes(crowd, arrays):
    rooms = vacate.Rooms(5, crowd=crowd, first_room=1 << 31, autoreset="off", arrays=arrays, **HALL)
    rooms = pickle.loads(pickle.dumps(rooms))
    decide = rooms.policy(crowd)
    while rooms.statistics()["episodes"] < 5:
        rooms.step(decide())
    assert rooms.statistics()["steps"] / 5 == vacate.evaluate(crowd, episodes=5, **HALL)["steps"]


def test_confidence_starts_as_set_and_then_moves():
    crowd = vacate.Bdi(first_confidence=0.25)
    envs = gymnasium.make_vec("vacate/Room-v0", 2, crowd=crowd)
    observation, _ = envs.reset(seed=0)
    assert observation.shape == (2, 5, 64, 128)
    decide = envs.rooms.policy(crowd)
    with pytest.raises(vacate.InputError):
        decide.confidence()
    envs.step(decide())
    assert np.array_equal(decide.confidence(), np.full((2, envs.rooms.most_people), 0.25))
    for _ in range(30):
        envs.step(decide())
    assert decide.confidence().std() > 0.01


def test_a_study_is_the_commands_and_its_matrix_can_be_used(command, tmp_path):
    ours = vacate.Bdi(alpha=0.7).study(training=4, tests=3, learners=10, **HALL)
    words = ["--alpha", 0.7, "--training", 4, "--tests", 3, "--learners", 10]
    printed = command("bdi", *words, *WORDS, "--out", tmp_path / "study")
    assert ours == {key: printed[key] for key in ours}
    np.testing.assert_allclose(np.sum(ours["q_matrix"], 1), np.ones(4), 1e-4)

    (tmp_path / "learnt.json").write_text(json.dumps(ours))
    learnt = vacate.Bdi(q_matrix=tmp_path / "learnt.json")
    assert vacate.trajectories(learnt, **HALL) != vacate.trajectories("bdi", **HALL)
    with pytest.raises(vacate.InputError, match="leave out q_matrix"):
        learnt.study()


def test_bad_options_are_named():
    with pytest.raises(TypeError, match="'alpha' is not an option"):
        vacate.FloorField(alpha=1)
    with pytest.raises(vacate.InputError, match="friction"):
        vacate.FloorField(friction=3)
    with pytest.raises(vacate.InputError, match="alpha"):
        vacate.Bdi(alpha=2)
    with pytest.raises(vacate.InputError, match="action='directions'"):
        vacate.Rooms().policy("floor-field")()
    with pytest.raises(vacate.InputError, match="only a BDI crowd"):
        vacate.Rooms().policy("nearest").confidence()
