"""Stream order on a GPU. The tests hold streams up, so that work out of order reads stale data."""

import contextlib
import gc
import os

import gymnasium
import numpy as np
import pytest
import torch

import vacate

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

ROOMS = 4096
STEPS = 6
SCORES = np.random.default_rng(0).random((STEPS, ROOMS, 64), np.float32)
CYCLES = 20_000_000


class Torch:
    def __init__(self):
        self.stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.put = lambda values: torch.tensor(values, device="cuda")
        self.finish = torch.cuda.synchronize

    def late(self, array):
        """A copy that is written some milliseconds from now."""
        copy = torch.zeros_like(array)
        torch.cuda._sleep(CYCLES)
        return copy.copy_(array)

    def get(self, array):
        return array.cpu().numpy()


class CuPy:
    def __init__(self):
        self.cupy = cupy = pytest.importorskip("cupy")
        self.stream = lambda: cupy.cuda.Stream(non_blocking=True)
        self.put = cupy.asarray
        self.finish = cupy.cuda.runtime.deviceSynchronize
        self.sleep = cupy.RawKernel(
            'extern "C" __global__ void spin() {'
            f"for (long long start = clock64(); clock64() - start < {CYCLES};) {{}} }}",
            "spin",
        )

    def late(self, array):
        copy = self.cupy.zeros_like(array)
        self.sleep((1,), (1,), ())
        copy[...] = array
        return copy

    def get(self, array):
        return array.get()


class Jax:
    def __init__(self):
        jax = pytest.importorskip("jax")
        self.stream = contextlib.nullcontext
        self.put = jax.numpy.asarray
        self.get = np.asarray
        self.finish = torch.cuda.synchronize

        @jax.jit
        def late(array, ones):
            for _ in range(12):
                ones = ones @ ones / len(ones)
            return array * ones[0, 0].astype(array.dtype)

        ones = jax.numpy.ones((4096, 4096))
        self.late = lambda array: late(array, ones)


LIBRARIES = {"torch": Torch, "cupy": CuPy, "jax": Jax}


@pytest.fixture(scope="module")
def expected():
    rooms = vacate.Rooms(ROOMS, action="scores")
    return [rooms.step(scores).observation for scores in SCORES]


def on_gpu(arrays, **options):
    return vacate.Rooms(ROOMS, device="cuda", arrays=arrays, **{"action": "scores", **options})


@pytest.mark.parametrize("sender", LIBRARIES)
@pytest.mark.parametrize("receiver", LIBRARIES)
def test_a_step_waits_for_its_action_and_its_readers_wait_for_it(sender, receiver, expected):
    source, sink = LIBRARIES[sender](), LIBRARIES[receiver]()
    rooms = on_gpu(receiver)
    actions = [source.put(scores) for scores in SCORES]
    source.finish()
    with source.stream(), sink.stream():
        copies = []
        for action in actions:
            # Each late copy is dropped at once, so its library may hand its memory out again.
            copies.append(rooms.step(source.late(action)).observation * 1)
            _ = action * 0
        for copy, observation in zip(copies, expected, strict=True):
            assert np.array_equal(sink.get(copy), observation)


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("arrays", ["torch", "cupy"])
def test_steps_keep_their_order_when_the_stream_changes(arrays, reuse, expected):
    library = LIBRARIES[arrays]()
    rooms = on_gpu(arrays, reuse=reuse)
    actions = [library.put(scores) for scores in SCORES]
    library.finish()
    for i, action in enumerate(actions):
        with library.stream():
            last = rooms.step(library.late(action) if i % 2 == 0 else action).observation
        gc.collect(0)
    library.finish()
    assert np.array_equal(library.get(last), expected[-1])


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("arrays", ["torch", "cupy"])
def test_a_step_does_not_make_the_host_wait(arrays, reuse):
    library = LIBRARIES[arrays]()
    rooms = on_gpu(arrays, reuse=reuse)
    side = torch.cuda.Stream()
    same = library.cupy.cuda.ExternalStream(side.cuda_stream) if arrays == "cupy" else None
    with torch.cuda.stream(side), same or contextlib.nullcontext():
        action = library.put(SCORES[0])
        rooms.step(action)
        torch.cuda._sleep(20 * CYCLES)
        rooms.step(action)
        assert not side.query()


@pytest.mark.parametrize("reuse", [False, True])
def test_a_cuda_graph_replays_steps(reuse, expected):
    rooms = on_gpu("torch", reuse=reuse)
    action = torch.tensor(SCORES[0], device="cuda")
    rooms.step(action)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step = rooms.step(action)
    for scores, observation in zip(SCORES[1:], expected[1:], strict=True):
        action.copy_(torch.from_numpy(scores))
        graph.replay()
        assert np.array_equal(step.observation.cpu(), observation)
    assert np.array_equal(rooms.observe().cpu(), expected[-1])


@pytest.mark.parametrize("arrays", LIBRARIES)
def test_conversions_packed_masks_and_policies_match_the_cpu(arrays):
    library = LIBRARIES[arrays]()
    random = np.random.default_rng(0)
    for form, action in {
        "mask": random.integers(2, size=(64, ROOMS), dtype=np.int32).T,
        "cell": random.integers(64, size=ROOMS, dtype=np.int32),
        "directions": random.integers(5, size=(ROOMS, 8, 8), dtype=np.int32),
    }.items():
        rooms, twin = on_gpu(arrays, action=form), vacate.Rooms(ROOMS, action=form)
        with library.stream():
            step = rooms.step(
                library.late(library.put(action.T).T if form == "mask" else library.put(action))
            )
            assert np.array_equal(library.get(step.observation), twin.step(action).observation)

    rooms, twin = on_gpu(arrays, action="mask"), vacate.Rooms(ROOMS)
    with library.stream():
        rooms.step(rooms.nearest())
        rooms.step(rooms.policy("nearest")())
        last = rooms.observe()
        rooms.close()
        twin.step(twin.nearest())
        assert np.array_equal(library.get(last), twin.step(twin.nearest()).observation)


@pytest.mark.parametrize("arrays", LIBRARIES)
def test_a_function_is_evaluated_as_on_the_cpu(arrays):
    library = LIBRARIES[arrays]()
    options = {"action": "scores", "episodes": 64, "max_steps": 8}
    scores = library.put(SCORES[0, :64].reshape(64, 8, 8))
    library.finish()
    with library.stream():
        ours = vacate.evaluate(
            lambda seen: library.late(scores - seen[:, 2]), device="cuda", arrays=arrays, **options
        )
    host = library.get(scores)
    assert ours == vacate.evaluate(lambda seen: host - seen[:, 2], **options)


def test_an_array_on_the_wrong_device_is_refused():
    for action in (SCORES[0], torch.tensor(SCORES[0])):
        with pytest.raises(vacate.InputError, match="on cpu and the rooms are on cuda:0"):
            on_gpu("torch").step(action)
    for arrays in ("numpy", "torch"):
        with pytest.raises(vacate.InputError, match="on cuda:0 and the rooms are on cpu"):
            vacate.Rooms(ROOMS, action="scores", arrays=arrays).step(Torch().put(SCORES[0]))
    with pytest.raises(vacate.InputError, match="numpy has no arrays on cuda"):
        on_gpu("numpy")


def test_the_vector_environment_resets_in_part_and_frees_its_memory():
    def start(device):
        envs = gymnasium.make_vec("vacate/Room-v0", ROOMS, device=device, arrays="torch")
        envs.reset(seed=3)
        envs.step(envs.rooms.nearest())
        observation, _ = envs.reset(options={"reset_mask": np.arange(ROOMS) % 3 == 0})
        envs.close()
        return observation.cpu()

    assert torch.equal(start("cuda"), start("cpu"))
    free = torch.cuda.mem_get_info()[0]
    for _ in range(200):
        start("cuda")
    assert free - torch.cuda.mem_get_info()[0] < 8 << 20
