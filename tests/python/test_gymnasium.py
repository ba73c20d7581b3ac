"""`vacate/Room-v0` beside Gymnasium's checker, its `SyncVectorEnv` and its wrappers."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import vacate

FORMS = ["mask", "scores", "cell", "directions"]
# Random actions both clear this room and run out of steps in it.
SMALL = {"room": vacate.Plan.parse("E..\n..E"), "people": 2, "max_steps": 6}


def pair(mode, **options):
    native = gymnasium.make_vec("vacate/Room-v0", 9, autoreset_mode=mode, **options)
    singles = gymnasium.make_vec("vacate/Room-v0", 9, "sync", {"autoreset_mode": mode}, **options)
    assert type(native) is vacate.RoomVectorEnv
    return native, singles


def assert_same(ours, theirs):
    *ours, our_info = ours
    *theirs, their_info = theirs
    for mine, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, other, rtol=1e-6)
    for info in (our_info, their_info):
        if isinstance(info, dict):
            info.get("episode", {}).pop("t", None)
    assert data_equivalence(our_info, their_info, exact=True)


def run_side_by_side(native, singles, mode):
    assert native.observation_space == singles.observation_space
    assert native.action_space == singles.action_space
    assert_same(native.reset(seed=7), singles.reset(seed=7))
    singles.action_space.seed(0)
    ends = np.zeros(2, int)
    for _ in range(40):
        actions = singles.action_space.sample()
        ours = native.step(actions)
        assert_same(ours, singles.step(actions))
        ends += ours[2].sum(), ours[3].sum()
        ended = ours[2] | ours[3]
        if mode == AutoresetMode.DISABLED and ended.any():
            assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in (native, singles)))
    assert_same(native.reset(), singles.reset())
    return ends


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        *({"action": form} for form in FORMS),
        {"observation": "uint8", "layout": "nhwc", "ignitions": 1, "info": ["moves"]},
        {"observation": "packed", "room": "offices:12x12", "pool": 2, "neighbours": 8},
    ],
)
def test_the_checker_passes(options):
    check_env(gymnasium.make("vacate/Room-v0", **options).unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("form", FORMS)
def test_the_batch_agrees_with_single_environments(form, mode):
    terminated, truncated = run_side_by_side(*pair(mode, action=form, **SMALL), mode)
    assert terminated > 0
    assert truncated > 0 or form == "mask"


@pytest.mark.parametrize("mode", AutoresetMode)
def test_they_agree_with_fire_and_a_pool_of_larger_plans(mode):
    options = {"room": "offices:14x20", "pool": 3, "ignitions": 2, "neighbours": 8, "max_steps": 9}
    assert run_side_by_side(*pair(mode, **options), mode).sum() > 9


@pytest.mark.parametrize(
    ("mode", "wrap"),
    [
        (AutoresetMode.NEXT_STEP, wrappers.RecordEpisodeStatistics),
        (AutoresetMode.SAME_STEP, wrappers.RecordEpisodeStatistics),
        (AutoresetMode.NEXT_STEP, wrappers.NormalizeObservation),
        (AutoresetMode.NEXT_STEP, wrappers.NormalizeReward),
        (AutoresetMode.NEXT_STEP, wrappers.FlattenObservation),
        (AutoresetMode.DISABLED, wrappers.FlattenObservation),
        (AutoresetMode.DISABLED, lambda envs: wrappers.DtypeObservation(envs, np.uint8)),
        (AutoresetMode.SAME_STEP, wrappers.DictInfoToList),
        (AutoresetMode.NEXT_STEP, lambda envs: wrappers.ClipReward(envs, -1, 1)),
        (AutoresetMode.NEXT_STEP, lambda envs: wrappers.RescaleAction(envs, 0, 1)),
    ],
)
def test_they_agree_under_the_standard_wrappers(mode, wrap):
    native, singles = pair(mode, action="scores", **SMALL)
    assert run_side_by_side(wrap(native), wrap(singles), mode).all()


@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_they_render_alike(mode):
    native, singles = pair(AutoresetMode.NEXT_STEP, render_mode=mode)
    native.reset(seed=1)
    singles.reset(seed=1)
    assert data_equivalence(native.render(), singles.render(), exact=True)


def test_other_libraries_get_dense_final_observations():
    mode = AutoresetMode.SAME_STEP
    dense = gymnasium.make_vec("vacate/Room-v0", 9, autoreset_mode=mode, arrays="torch", **SMALL)
    native, _ = pair(mode, **SMALL)
    dense.reset(seed=0)
    native.reset(seed=0)
    finals = 0
    for _ in range(8):
        ours, theirs = (envs.step(envs.rooms.nearest())[4] for envs in (dense, native))
        for room in ours["_final_obs"].nonzero():
            assert np.array_equal(ours["final_obs"][room.item()], theirs["final_obs"][room.item()])
            finals += 1
    assert finals > 9
    dense.reset(options={"reset_mask": np.arange(9) == 4})
    assert dense.rooms.state()["step"][4] == 0


def test_only_a_seed_makes_two_environments_alike():
    def start(seed=None, **options):
        return gymnasium.make_vec("vacate/Room-v0", 4, **options).reset(seed=seed)[0]

    assert not np.array_equal(start(), start())
    assert np.array_equal(start(1 << 70), start(1 << 70))
    assert not np.array_equal(start(1 << 30), start(0))
    keyed = gymnasium.make_vec("vacate/Room-v0", 4, seed=3).reset()[0]
    assert np.array_equal(keyed, vacate.Rooms(4, seed=3).observe())


def test_lists_of_seeds_and_actions_are_taken_as_by_single_environments():
    native, singles = pair(AutoresetMode.NEXT_STEP, action="cell", **SMALL)
    assert_same(*(envs.reset(seed=list(range(3, 12))) for envs in (native, singles)))
    assert_same(*(envs.step([1, 4, 0] * 3) for envs in (native, singles)))
    with pytest.raises(vacate.InputError, match="give s alone"):
        native.reset(seed=[0] * 9)


def test_a_copy_goes_on_with_the_same_history():
    env = gymnasium.make("vacate/Room-v0", max_episode_steps=50)
    env.reset(seed=2)
    action = np.ones(64, np.float32)
    env.step(action)
    assert data_equivalence(copy.deepcopy(env).step(action), env.step(action), exact=True)


def test_what_cannot_be_done_is_refused():
    envs = gymnasium.make_vec("vacate/Room-v0", 2, max_episode_steps=5, info="moves")
    assert envs.rooms.max_steps == 5
    assert envs.step(envs.rooms.nearest())[4]["moves"].any()
    with pytest.raises(vacate.InputError, match="a seed restarts every room"):
        envs.reset(seed=1, options={"reset_mask": np.array([True, False])})
    with pytest.raises(TypeError, match="autoreset is an option of vacate.Rooms"):
        gymnasium.make_vec("vacate/Room-v0", 2, autoreset="off")
    with pytest.raises(vacate.InputError, match="make_vec"):
        vacate.RoomEnv(arrays="torch")
    with pytest.raises(TypeError, match="booleans or integers"):
        vacate.RoomEnv().step(np.full(64, 0.5))


def test_the_observation_with_distances_lies_in_its_space():
    env = gymnasium.make("vacate/Room-v0", distances=True, neighbours=8)
    observation, _ = env.reset(seed=0)
    assert observation.shape == (17, 8, 8)
    assert observation.min() == -1
    assert observation in env.observation_space
    assert env.step(env.action_space.sample())[0] in env.observation_space
