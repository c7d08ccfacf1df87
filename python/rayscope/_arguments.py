"""Checks the types and the shapes of arguments, and converts them for the library, which checks their values."""

import math
import numbers
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._native import Error, call

PathLike: TypeAlias = str | os.PathLike[str]

# "sky", the path of an equirectangular map, such a map as an H×W×3 array, or a constant radiance.
Environment: TypeAlias = PathLike | ArrayLike


def _from_cuda(interface: dict[str, Any]) -> NDArray[Any]:
    shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
    strides = interface.get("strides") or np.empty(shape, dtype).strides
    if 0 in shape:
        return np.empty(shape, dtype)
    reaches = [stride * (length - 1) for stride, length in zip(strides, shape)]
    before = -sum(reach for reach in reaches if reach < 0)
    copy = np.empty(sum(map(abs, reaches)) + dtype.itemsize, np.uint8)
    call("copy_from_cuda", **{"from": interface["data"][0] - before, "to": copy})
    return np.ndarray(shape, dtype, copy, before, strides)


def numbers_of(name: str, value: object) -> NDArray[Any]:
    """Returns any array of real numbers, on the host or on a GPU, as a NumPy array."""
    try:
        interface = getattr(value, "__cuda_array_interface__", None)
        result = np.asarray(value) if interface is None else _from_cuda(interface)
    except (Error, RuntimeError, TypeError, ValueError) as error:
        raise Error(f"{name}: it is not an array of numbers: {error}") from None
    if result.dtype.kind not in "iuf":
        raise Error(f"{name}: expected an array of numbers, not {type(value).__name__} of {result.dtype}")
    return result


def array(name: str, value: object, shape: tuple[int | str, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Returns a contiguous copy. A letter in `shape` stands for any length."""
    given = numbers_of(name, value)
    if given.ndim != len(shape) or any(isinstance(want, int) and want != got for want, got in zip(shape, given.shape)):
        wanted = "×".join(map(str, shape))
        raise Error(f"{name}: expected the shape {wanted}, not {'×'.join(map(str, given.shape)) or 'one number'}")
    # A number that is too large becomes infinite, which the library refuses.
    with np.errstate(over="ignore"):
        return np.array(given, dtype, order="C")


def optional_array(name: str, value: object, shape: tuple[int | str, ...], dtype: DTypeLike = np.float64) -> Any:
    return None if value is None else array(name, value, shape, dtype)


def for_each(name: str, value: object, count: int, shape: tuple[int, ...] = ()) -> NDArray[np.float64]:
    """Returns `count` entries of this shape, from that many or from a single one."""
    given = numbers_of(name, value)
    if given.ndim == len(shape):
        given = np.broadcast_to(array(name, given, shape), (count, *shape))
    return array(name, given, (count, *shape))


def number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not -1e300 < float(value) < 1e300:
        raise Error(f"{name}: expected a finite number, not {value!r}")
    return float(value)


def integer(name: str, value: object, low: int = -(2**31), high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise Error(f"{name}: expected a whole number, not {value!r}")
    if not low <= int(value) <= high:
        raise Error(f"{name}: {value} is out of range")
    return int(value)


def flag(name: str, value: object) -> bool:
    """The command line's words for true and false count too."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if isinstance(value, str) and value in ("on", "yes", "off", "no"):
        return value in ("on", "yes")
    raise Error(f"{name}: expected True or False, not {value!r}")


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise Error(f"{name}: expected a text, not {value!r}")
    return value.encode(errors="replace").decode()


def vector(name: str, value: object) -> list[float]:
    """Returns three numbers, from three or from one."""
    values = [float(number) for number in for_each(name, value, 3)]
    if not all(map(math.isfinite, values)):
        raise Error(f"{name}: it has a number that is not finite")
    return values


def size(name: str, value: object) -> list[int]:
    sides = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(sides, (tuple, list)) or len(sides) != 2:
        raise Error(f"{name}: expected (width, height), not {value!r}")
    return [integer(name, side) for side in sides]


def path(name: str, value: Any) -> NDArray[np.uint8]:
    if not isinstance(value, (str, bytes, os.PathLike)) or b"\0" in os.fsencode(value):
        raise Error(f"{name}: expected a path, not {value!r}")
    return np.frombuffer(os.fsencode(value), np.uint8)


def pose(value: object) -> NDArray[np.float64]:
    return np.eye(4) if value is None else array("pose", value, (4, 4))


def image(name: str, value: object) -> dict[str, object]:
    given = numbers_of(name, value)
    if given.dtype.kind != "f" and given.dtype.name not in ("uint8", "uint16"):
        raise Error(f"{name}: an image must hold uint8, uint16 or floats, not {given.dtype}")
    dtype = "float32" if given.dtype.kind == "f" else given.dtype.name
    pixels = array(name, given[..., None] if given.ndim == 2 else given, ("H", "W", "C"), dtype)
    return {"values": pixels, "shape": pixels.shape, "type": dtype}


def environment(name: str, value: object) -> dict[str, object]:
    if isinstance(value, (str, os.PathLike)):
        return {"path": path(name, value)}
    given = numbers_of(name, value)
    return image(name, given) if given.ndim > 1 else {"color": vector(name, given)}
