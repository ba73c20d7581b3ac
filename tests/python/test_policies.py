"""The library's policies and Python's functions, bound to rooms, evaluated and filmed."""

import numpy as np
import pytest

import vacate


def nearest_in_numpy(observation, distances):
    people = np.pad(observation[:, 2] > 0, ((0, 0), (1, 1), (1, 1)))
    padded = np.pad(distances, 1, constant_values=-1)
    mask = np.zeros(observation[:, 2].shape, bool)
    for shift in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        beside = np.roll(people, shift, (1, 2))[:, 1:-1, 1:-1]
        farther = np.roll(padded, shift, (0, 1))[1:-1, 1:-1] == distances + 1
        mask |= beside & farther & (distances >= 0)
    return mask


def test_nearest_is_the_same_packed_bound_and_in_numpy(arrays):
    rooms = vacate.Rooms(5, room="offices:11x13", arrays=arrays)
    policy = rooms.policy("nearest")
    for _ in range(5):
        expected = nearest_in_numpy(np.asarray(rooms.observe()), rooms.plans[0].distances())
        assert np.array_equal(policy(), expected.reshape(5, -1))
        bits = np.unpackbits(np.asarray(rooms.nearest()).view(np.uint8), 1, bitorder="little")
        assert np.array_equal(bits[:, :143], policy())
        rooms.step(rooms.nearest())


def test_a_function_is_evaluated_on_the_same_starts(arrays):
    distances = vacate.plans()[0].distances()
    ours = vacate.evaluate(
        lambda seen: nearest_in_numpy(np.asarray(seen), distances),
        episodes=70,
        eval_batch=32,
        arrays=arrays,
    )
    assert (ours | {"policy": "nearest"}).items() <= vacate.evaluate("nearest", episodes=70).items()
    assert ours["bound"] < ours["steps"] < 21


def test_a_functions_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        vacate.evaluate(lambda seen: 1 / 0)
    with pytest.raises(vacate.InputError, match="shape"):
        vacate.evaluate(lambda seen: seen)


def test_a_policy_that_does_not_fit_is_refused(tmp_path):
    with pytest.raises(vacate.InputError, match="action='mask'"):
        vacate.Rooms(action="cell").policy("nearest")()
    with pytest.raises(vacate.InputError, match="bdi or a folder"):
        vacate.evaluate("closest")
    with pytest.raises(vacate.InputError, match=tmp_path.name):
        vacate.Rooms(action="scores").policy(tmp_path)


def test_a_film_is_the_one_that_play_saves(command, tmp_path):
    command("play", "--episode", 3, "--out", tmp_path / "played.gif", "--device", "cpu")
    assert vacate.film("nearest", episode=3) == (tmp_path / "played.gif").read_bytes()
