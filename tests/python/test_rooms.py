"""What `vacate.Rooms` computes, checked by plain NumPy and by rooms small enough to follow."""

import copy
import json
import pickle

import numpy as np
import pytest

import vacate

CORRIDOR = vacate.Plan.parse("E.P#")
ALL_OUTPUTS = [
    *["observation", "final_observation", "people", "reward", "terminated", "truncated"],
    *["cell_rewards", "selected", "moves"],
]


def unpack(words, cells):
    bits = np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, bitorder="little")
    return bits[..., :cells]


@pytest.mark.parametrize(
    ("action", "first", "second"),
    [
        ("mask", [[0, 1, 0, 0]], [[1, 0, 0, 0]]),
        ("mask", [[0b0010]], [[0b0001]]),
        ("scores", [[0.0, 0.5, 0.1, 0.2]], [[9.0, 0, 0, 0]]),
        ("cell", [1], [0]),
        ("directions", [[0, 0, 4, 0]], [[0, 4, 0, 0]]),
    ],
)
def test_each_form_walks_a_person_out(action, first, second):
    rooms = vacate.Rooms(room=CORRIDOR, action=action, outputs=ALL_OUTPUTS)
    step = rooms.step(np.array(first))
    assert step.observation.tolist() == [[[[0, 0, 0, 1]], [[1, 0, 0, 0]], [[0, 1, 0, 0]]]]
    assert (step.reward.item(), step.terminated.item(), step.people.item()) == (-1, False, 0b10)
    assert step.moves.tolist() == [[0, 0, 4, 0]]
    assert step.selected.tolist() == [[0, 0, 1, 0] if action == "directions" else [0, 1, 0, 0]]

    step = rooms.step(np.array(second))
    assert (step.reward.item(), step.terminated.item(), step.truncated.item()) == (1, True, False)
    assert step.cell_rewards.sum() == 1
    assert step.final_observation[0, 2].tolist() == [[0, 0, 0, 0]]
    assert step.observation[0, 2].tolist() == [[0, 0, 1, 0]]
    assert rooms.statistics(clear=True) == {
        **{"episodes": 1, "cleared": 1, "emptied": 1, "steps": 2, "person_steps": 2},
        **{"evacuated": 1, "casualties": 0, "reward": 0},
    }
    assert rooms.statistics()["episodes"] == 0


def test_scores_select_the_highest_cells_unless_they_explore():
    rooms = vacate.Rooms(50, action="scores", outputs="selected", autoreset="off")
    scores = np.random.default_rng(0).random((50, 64), np.float32)
    highest = scores >= np.sort(scores)[:, [-18]]
    assert np.array_equal(copy.copy(rooms).step(scores).selected, highest)
    assert not np.array_equal(copy.copy(rooms).step(scores, epsilon=1).selected, highest)
    assert rooms.step(scores, cell_epsilon=1).selected.mean() == pytest.approx(0.5, abs=0.05)


def test_every_form_of_observation_shows_the_same_planes():
    options = {"room": "offices:9x15", "ignitions": 1, "people": 20}
    planes = vacate.Rooms(7, **options).observe()
    assert (planes.shape, planes.dtype) == ((7, 5, 9, 15), np.float32)
    assert planes[:, 2].sum((1, 2)).tolist() == [20] * 7
    assert np.array_equal(vacate.Rooms(7, observation="uint8", **options).observe(), planes)
    last = vacate.Rooms(7, layout="nhwc", **options).observe()
    assert np.array_equal(last, planes.transpose(0, 2, 3, 1))
    packed = vacate.Rooms(7, observation="packed", **options).observe()
    assert np.array_equal(unpack(packed, 135), planes.reshape(7, 5, 135))


def test_reset_restarts_the_flagged_rooms_alone():
    rooms = vacate.Rooms(4)
    before = rooms.observe()
    after = rooms.reset(np.array([True, False, False, True]))
    assert (before == after).all((1, 2, 3)).tolist() == [False, True, True, False]
    assert rooms.state()["episode"].tolist() == [1, 0, 0, 1]


def test_reseed_gives_the_rooms_of_that_seed():
    rooms = vacate.Rooms(3)
    rooms.reseed(5, first_room=2)
    assert np.array_equal(rooms.observe(), vacate.Rooms(5, seed=5).observe()[2:])


@pytest.mark.parametrize("options", [{}, {"room": "hall:9x9", "pool": 3, "ignitions": 1}])
def test_a_pickled_batch_goes_on_with_the_same_history(options):
    rooms = vacate.Rooms(9, autoreset="next_step", max_steps=7, **options)
    rooms.reseed(3, 11)
    for _ in range(7):
        rooms.step(rooms.random())
    twin = pickle.loads(pickle.dumps(rooms))
    for _ in range(20):
        ours, theirs = rooms.step(rooms.random()), twin.step(twin.random())
        assert np.array_equal(ours.observation, theirs.observation)
    assert twin.statistics() == rooms.statistics()


def test_a_state_from_other_rooms_is_refused():
    rooms = vacate.Rooms(2)
    with pytest.raises(vacate.InputError, match="same config"):
        rooms.set_state(vacate.Rooms(3).state())
    with pytest.raises(vacate.InputError, match="lacks the array 'people'"):
        rooms.set_state({})


def test_keywords_are_the_command_lines_options(command, tmp_path):
    words = ["--room", "hall:6x7", "--exit", "0,1", "--exit", "5,4", "--people", 9, "--seed", 4]
    words += ["--neighbours", 8, "--reward-exit", 2.5, "--episodes", 50, "--device", "cpu"]
    printed = command("eval", *words)
    ours = vacate.evaluate(
        "nearest",
        room="hall:6x7",
        exit=[(0, 1), "5,4"],
        people=np.int64(9),
        seed=4,
        neighbours=8,
        reward_exit=2.5,
        episodes=50,
    )
    assert ours == {key: printed[key] for key in ours}
    (tmp_path / "saved.json").write_text(json.dumps(printed))
    assert vacate.evaluate("nearest", config=tmp_path / "saved.json", episodes=50) == ours
    manual = "".join(
        f.__doc__ for f in (vacate.evaluate, vacate.FloorField.__init__, vacate.Bdi.__init__)
    )
    for name in printed["settings"].keys() - {"policy", "csv"}:
        assert name.replace("-", "_") + ":" in manual


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"peple": 3}, TypeError, "'peple' is not an option"),
        ({"people": 2.5}, vacate.InputError, "whole number"),
        ({"people": 1000}, vacate.InputError, "1000"),
        ({"action": "cells"}, vacate.InputError, "one of mask, scores"),
        ({"outputs": ["obs"]}, vacate.InputError, "one of observation"),
        ({"room": "nowhere.txt"}, vacate.InputError, "not a file"),
        ({"room": [CORRIDOR, "paper"]}, TypeError, "mixes"),
        ({"device": "cuda:99"}, vacate.InputError, "no GPU"),
        ({"arrays": "cupy"}, vacate.InputError, "no arrays on cpu"),
        ({"observation": "bfloat16"}, vacate.InputError, "only torch and jax"),
        ({"size": 0}, vacate.InputError, "number of rooms"),
        ({"size": 1 << 40}, vacate.InputError, "too many"),
    ],
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        vacate.Rooms(**options)


def test_an_output_that_was_not_asked_for_says_how_to_get_it():
    rooms = vacate.Rooms()
    with pytest.raises(AttributeError, match="add it to the rooms' outputs"):
        _ = rooms.step(rooms.nearest()).moves


def test_plans_come_from_text_cells_files_and_generators(tmp_path):
    plan = vacate.Plan.parse("E.#.\n.P#*")
    assert plan.cells.tolist() == [[2, 0, 1, 0], [0, 3, 1, 4]]
    assert plan.distances().tolist() == [[0, 1, -1, -1], [1, 2, -1, -1]]
    assert plan.distances(8)[1, 1] == 1
    assert plan.census()["unreachable"] == 2
    assert plan._repr_png_().startswith(b"\x89PNG")
    assert str(vacate.Plan(plan.cells.T.astype(np.int64)).cells.T) == str(plan.cells)
    assert (
        str(vacate.Plan(plan.cells.tolist())) == str(vacate.plans(room=plan.cells)[0]) == str(plan)
    )
    assert str(pickle.loads(pickle.dumps(plan))) == str(plan)

    (tmp_path / "plan.txt").write_text(str(plan))
    (edited,) = vacate.plans(room=tmp_path / "plan.txt", exit=(0, 3))
    assert edited.census()["exits"] == 2
    pool = vacate.plans(room="obstacles:12x10", pool=3)
    assert len({str(each) for each in pool}) == 3
    rooms = vacate.Rooms(40, room=pool, people=5)
    assert repr(rooms) == "<vacate.Rooms 40 of 12x10 on cpu>"
    walls = np.stack([each.cells == 1 for each in pool])[rooms.state()["plan"]]
    assert np.array_equal(rooms.observe()[:, 0], walls)


@pytest.mark.parametrize("cells", [[[0, 5]], [[0, 258]], [[-1, 2]], [0, 2], [[0.0, 2.0]]])
def test_bad_cells_are_refused(cells):
    with pytest.raises((vacate.InputError, TypeError), match="a plan"):
        vacate.Plan(np.array(cells))


def test_the_bound_counts_the_gaps_at_a_feeder():
    rooms = vacate.Rooms(2, room=vacate.Plan.parse("EPPP"), autoreset="off")
    for left in (5, 4, 3, 2, 1, 0):
        assert rooms.bound().tolist() == [left, left]
        rooms.step(rooms.nearest())
    with pytest.raises(vacate.InputError, match="fire"):
        vacate.Rooms(ignitions=1).bound()


def test_pictures_keep_their_size_and_show_the_people():
    rooms = vacate.Rooms(3, ignitions=1, fire_spread=0.5, autoreset="off")
    first = rooms.render()
    assert (first.shape[::3], first.dtype) == ((3, 3), np.uint8)
    assert np.array_equal(rooms.render([2, 0]), first[[2, 0]])
    assert not np.array_equal(first[0], first[1])
    for _ in range(100):
        rooms.step(rooms.nearest())
    assert rooms.render().shape == first.shape
    assert "E" in vacate.Rooms(room=CORRIDOR).text()[0]
    with pytest.raises(vacate.InputError, match="no room 3"):
        rooms.render([3])
