"""How arrays cross on the CPU: whose they are, how long they last, and what is refused."""

import ctypes
import gc
import importlib
import multiprocessing
import os
import sys
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

import vacate


def module_of(arrays):
    return importlib.import_module("jax.numpy" if arrays == "jax" else arrays)


def action_for(form, count=6):
    random = np.random.default_rng(1)
    if form == "cell":
        return random.integers(64, size=count)
    if form == "scores":
        # Whole numbers, which every float type holds exactly.
        return random.permuted(np.tile(np.arange(64, dtype=np.float32), (count, 1)), axis=1)
    return random.integers(5 if form == "directions" else 2, size=(count, 64), dtype=np.uint8)


def outcome(form, action, **options):
    rooms = vacate.Rooms(6, action=form, **options)
    steps = [rooms.step(action) for _ in range(3)]
    return [(np.asarray(s.observation).tolist(), np.asarray(s.reward).tolist()) for s in steps]


@pytest.mark.parametrize("form", ["mask", "scores", "cell", "directions"])
def test_every_library_gives_the_same_steps(arrays, form):
    action = action_for(form)
    theirs = module_of(arrays).asarray(action)
    assert outcome(form, theirs, arrays=arrays) == outcome(form, action)
    assert outcome(form, theirs) == outcome(form, action, arrays=arrays)
    assert type(vacate.Rooms(6, action=form, arrays=arrays).step(theirs).reward) is type(theirs)


@pytest.mark.parametrize(
    ("form", "dtypes"),
    [
        ("mask", ["bool", "int8", "int32", "int64"]),
        ("scores", ["float16", "float64"]),
        ("cell", ["uint8", "int32"]),
        ("directions", ["int8", "int64"]),
    ],
)
def test_other_types_and_strides_give_the_right_answer(form, dtypes):
    plain = action_for(form)
    expected = outcome(form, plain)
    for action in [plain, *map(plain.astype, dtypes)]:
        spaced = np.repeat(action, 2, -1)[..., ::2]
        unaligned = np.frombuffer(b"." + action.tobytes(), action.dtype, offset=1)
        by_column = np.asfortranarray(action)
        variants = [action, spaced, by_column, np.flip(np.flip(action).copy())]
        variants += [unaligned.reshape(action.shape), torch.tensor(action)]
        variants += [torch.from_numpy(spaced), torch.from_numpy(by_column)]
        for variant in variants:
            assert outcome(form, variant) == expected
            assert outcome(form, variant, arrays="torch") == expected


def test_grids_broadcasts_gradients_and_bfloat16_are_read_too():
    scores = action_for("scores")
    expected = outcome("scores", scores)
    assert outcome("scores", scores.reshape(6, 8, 8)) == expected
    for arrays in ("numpy", "torch"):
        tracked = torch.tensor(scores, requires_grad=True)
        assert outcome("scores", tracked, arrays=arrays) == expected
        assert outcome("scores", tracked.bfloat16(), arrays=arrays) == expected
    one = np.broadcast_to(scores[0], (6, 64))
    assert outcome("scores", one) == outcome("scores", one.copy())
    wide = action_for("mask").astype(np.int32)
    assert outcome("mask", wide * 256) == outcome("mask", wide)
    brain = vacate.Rooms(6, arrays="torch", observation="bfloat16").observe()
    assert np.array_equal(brain.float(), vacate.Rooms(6).observe())


@pytest.mark.parametrize(
    ("form", "action", "error", "message"),
    [
        ("mask", np.zeros((6, 63), bool), vacate.InputError, r"\(6, 63\).*\(6, 64\) or"),
        ("mask", np.zeros((64, 6), bool), vacate.InputError, "shape"),
        ("mask", np.zeros(384, bool), vacate.InputError, "shape"),
        ("mask", np.zeros((6, 64), np.float32), TypeError, "booleans or integers, not float32"),
        ("mask", np.zeros((6, 1)), TypeError, "integers, not float64"),
        ("mask", [[0] * 64] * 6, TypeError, "this list is not"),
        ("mask", None, TypeError, "NoneType"),
        ("mask", np.full((6, 64), "a"), TypeError, "array of numbers"),
        ("mask", torch.zeros(6, 64, dtype=torch.bool, device="meta"), Exception, "meta|DLPack"),
        ("scores", np.zeros((6, 64), int), TypeError, "floats, not int64"),
        ("scores", torch.zeros(6, 64, dtype=torch.complex64), TypeError, "complex64"),
        ("cell", np.zeros((6, 1), int), vacate.InputError, r"\(6,\)"),
        ("cell", np.zeros(6), TypeError, "integers"),
        ("cell", np.full(6, 64), vacate.InputError, "out of range"),
        ("cell", np.full(6, -1, np.int8), vacate.InputError, "out of range"),
        ("directions", np.full((6, 64), 5), vacate.InputError, "out of range"),
        ("directions", np.full((6, 64), 256), vacate.InputError, "out of range"),
        ("directions", torch.full((6, 64), 257), vacate.InputError, "out of range"),
        ("directions", np.zeros((6, 64), bool), TypeError, "integers"),
    ],
)
@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_bad_action_raises_and_changes_nothing(library, form, action, error, message):
    rooms = vacate.Rooms(6, action=form, arrays=library)
    with pytest.raises(error, match=message):
        rooms.step(action)
    assert rooms.state()["step"].tolist() == [0] * 6
    rooms.step(action_for(form))


def test_an_array_on_another_device_is_refused():
    class OnGpu:
        def __dlpack__(self, **_):
            capsule = np.zeros((6, 64), bool).__dlpack__()
            pointer = ctypes.pythonapi.PyCapsule_GetPointer
            pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
            # A DLTensor's device type follows its data pointer; 2 is CUDA.
            ctypes.c_int32.from_address(pointer(capsule, b"dltensor") + 8).value = 2
            return capsule

    with pytest.raises(vacate.InputError, match="is on cuda:0 and the rooms are on cpu"):
        vacate.Rooms(6).step(OnGpu())


def test_bad_flags_and_misplaced_exploration_are_refused():
    rooms = vacate.Rooms(2)
    with pytest.raises(TypeError, match="booleans"):
        rooms.reset(np.array([0, 1]))
    with pytest.raises(vacate.InputError, match=r"\(2,\)"):
        rooms.reset(np.zeros(0, bool))
    with pytest.raises(vacate.InputError, match="only scores explore"):
        rooms.step(rooms.nearest(), epsilon=0.1)


@pytest.mark.parametrize("count", [3, 300])
def test_a_later_step_or_closing_changes_no_array(arrays, count):
    rooms = vacate.Rooms(count, arrays=arrays)
    steps = [rooms.step(rooms.nearest()) for _ in range(30)]
    twin = vacate.Rooms(count, reuse=True)
    rooms.close()
    rooms.close()
    with pytest.raises(vacate.InputError, match="closed"):
        rooms.observe()
    del rooms
    gc.collect()
    for step in steps:
        expected = twin.step(twin.nearest())
        for name in ("observation", "reward", "terminated", "truncated"):
            assert np.array_equal(getattr(step, name), getattr(expected, name))


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_reused_arrays_are_written_in_place_and_outlive_the_rooms(library):
    rooms = vacate.Rooms(300, arrays=library, reuse=True)
    observation = rooms.observe()
    first = np.array(observation.tolist())
    assert rooms.step(rooms.nearest()).observation is observation
    last = np.array(observation.tolist())
    assert not np.array_equal(first, last)
    rooms.close()
    del rooms
    _ = [np.full(first.shape, 7, np.float32) for _ in range(4)]
    assert np.array_equal(observation, last)


def test_a_thousand_environments_leak_nothing():
    def churn(count):
        for i in range(count):
            envs = gymnasium.make_vec("vacate/Room-v0", 256, reuse=i % 2 == 0)
            envs.reset(seed=i)
            envs.step(envs.rooms.policy("nearest")())
            envs.close()
        gc.collect()
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        return np.array([resident, sys.getallocatedblocks(), len(os.listdir("/proc/self/task"))])

    before = churn(100)
    grown = churn(1000) - before
    # One environment holds over 200 kB, and a leak of one object each would add 1,000 blocks.
    assert (grown < [2_000_000, 300, 1]).all(), grown


def test_stepping_releases_the_gil_and_shuts_out_other_threads():
    rooms = vacate.Rooms(1, room="hall:1024x1024", outputs=[], threads=1)
    mask = rooms.nearest()
    seen = threading.Event()

    def step_until_seen():
        for _ in range(20_000):
            if not seen.is_set():
                rooms.step(mask)

    stepper = threading.Thread(target=step_until_seen)
    stepper.start()
    # This thread runs within a step only if the step has let go of the GIL.
    while stepper.is_alive() and not seen.is_set():
        with pytest.raises((TypeError, vacate.InputError)) as refusal:
            rooms.step(None)
        if "another thread" in str(refusal.value):
            seen.set()
    stepper.join()
    assert seen.is_set()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_step_on_several_threads():
    rooms = vacate.Rooms(8192, threads=2)
    rooms.step(rooms.nearest())
    child = multiprocessing.get_context("fork").Process(target=rooms.nearest, daemon=True)
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
