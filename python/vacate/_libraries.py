"""What the rooms need of each array library: new arrays, its current stream, and conversions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

from vacate._core import InputError

Array: TypeAlias = Any
Maker: TypeAlias = Callable[[], Array]


@dataclass(frozen=True)
class Library:
    """One library, on one device."""

    array_type: type
    maker: Callable[[tuple[int, ...], str], Maker]
    from_numpy: Callable[[Array], Array]
    current_stream: Callable[[], int] | None = None
    # For a library whose arrays can move, and must hear that they are being written.
    overwriting: Callable[[Array], None] | None = None


def library(name: str, device: str) -> Library:
    kind, _, index = device.partition(":")
    if (name, kind) in (("numpy", "cuda"), ("cupy", "cpu")):
        raise InputError(f"{name} has no arrays on {device}: choose other arrays or another device")
    if name == "numpy":
        return Library(np.ndarray, _numpy_maker, np.asarray)
    if name == "torch":
        return _torch(device)
    return _jax(kind, int(index or 0)) if name == "jax" else _cupy(int(index))


def conform(array: Array, dtype: str) -> Array:
    """A contiguous copy of that type, in the array's own library."""
    origins = {cls.__module__.partition(".")[0] for cls in type(array).__mro__}
    if "torch" in origins:
        torch = import_module("torch")
        narrow = torch.empty(array.shape, dtype=getattr(torch, dtype), device=array.device)
        narrow.copy_(array.detach())
        where = torch.where
    elif origins & {"jax", "jaxlib"}:
        jax = import_module("jax")
        with jax.enable_x64(True):
            narrow = array.astype(dtype)
        where = jax.numpy.where
    else:
        module = import_module("cupy" if "cupy" in origins else "numpy")
        known = origins & {"cupy", "numpy"} or not hasattr(array, "__dlpack__")
        array = module.asarray(array) if known else module.from_dlpack(array)
        narrow = array.astype(dtype, order="C")
        where = module.where
    if dtype == "uint8" and array.itemsize > 1:
        # What does not fit a byte must stay out of range.
        return _contiguous(where(narrow == array, narrow, 255))
    return narrow


def _contiguous(array: Array) -> Array:
    return array.reshape(-1).reshape(array.shape)


def _plain_dtype(dtype: str) -> np.dtype[Any]:
    if dtype == "bfloat16":
        raise InputError("only torch and jax have bfloat16: choose one of them, or float32")
    return np.dtype(dtype)


def _numpy_maker(shape: tuple[int, ...], dtype: str) -> Maker:
    kind = _plain_dtype(dtype)
    size = math.prod(shape) * kind.itemsize
    if size < 1 << 16:
        return partial(np.empty, shape, kind)

    def make_aligned() -> Array:
        # A vector store that crosses a cache line takes twice as long.
        memory = np.empty(size + 64, np.uint8)
        return np.ndarray(shape, kind, memory, -memory.ctypes.data % 64)

    return make_aligned


def _torch(name: str) -> Library:
    torch = import_module("torch")
    device = torch.device(name)
    return Library(
        torch.Tensor,
        lambda shape, dtype: partial(
            torch.empty, *shape, dtype=getattr(torch, dtype), device=device
        ),
        partial(torch.tensor, device=device),
        lambda: int(torch.cuda.current_stream(device).cuda_stream),
        torch.autograd.graph.increment_version,
    )


def _cupy(index: int) -> Library:
    cupy = import_module("cupy")

    def on_device(function: Callable[..., Array], *arguments: object) -> Array:
        with cupy.cuda.Device(index):
            return function(*arguments)

    return Library(
        cupy.ndarray,
        lambda shape, dtype: partial(on_device, cupy.empty, shape, _plain_dtype(dtype)),
        partial(on_device, cupy.asarray),
        lambda: int(cupy.cuda.get_current_stream(index).ptr),
    )


def _jax(platform: str, index: int) -> Library:
    """The rooms fill each new array before anything has read it. JAX shows no stream."""
    jax = import_module("jax")
    place = jax.sharding.SingleDeviceSharding(jax.local_devices(backend=platform)[index])

    def maker(shape: tuple[int, ...], dtype: str) -> Maker:
        zeros = _jax_zeros(place)

        def make() -> Array:
            with jax.enable_x64(True):
                return zeros(shape, dtype)

        return make

    return Library(jax.Array, maker, partial(jax.device_put, device=place))


@cache
def _jax_zeros(place: object) -> Callable[[tuple[int, ...], str], Array]:
    jax = import_module("jax")
    zeros: Callable[..., Array] = jax.jit(
        jax.numpy.zeros, static_argnums=(0, 1), out_shardings=place
    )
    return zeros
