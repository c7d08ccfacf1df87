"""Hands the library's arrays to Python without copying them."""

import ctypes
from typing import Any

import numpy as np

from ._native import Handle, library

_DLPACK_CUDA = 2

# A capsule keeps a pointer to its name, so the name must outlive it.
_CAPSULE_NAME = b"dltensor"
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def _interface(described: dict[str, Any]) -> dict[str, Any]:
    """Returns NumPy's array interface, whose keys the CUDA array interface shares."""
    data = (described["address"], False)
    return {"version": 3, "shape": tuple(described["shape"]), "typestr": described["type"], "data": data}


class _HostMemory:
    def __init__(self, described: dict[str, Any]) -> None:
        self._handle = Handle(described["handle"])
        self.__array_interface__ = _interface(described)


class CudaArray:
    """A finished result on the GPU. Give it to `torch.from_dlpack`, `cupy.from_dlpack` or their like.

    Its memory stays valid for as long as this object or any tensor that was made from it exists.
    """

    __module__ = "rayscope"

    def __init__(self, described: dict[str, Any]) -> None:
        self._handle = Handle(described["handle"])
        self._device: int = described["cuda_device"]
        self.__cuda_array_interface__ = _interface(described) | {"strides": None}
        self.shape: tuple[int, ...] = tuple(described["shape"])
        self.dtype: np.dtype[Any] = np.dtype(described["type"])

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        # The device has finished writing, so no stream has to wait.
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a CudaArray can only be shared on its own device; copy the tensor afterwards")
        tensor = library.rayscope_export(self._handle.address)
        if not tensor:
            raise MemoryError
        return _new_capsule(tensor, _CAPSULE_NAME, ctypes.cast(library.rayscope_drop_capsule, ctypes.c_void_p))

    def __repr__(self) -> str:
        return f"<rayscope.CudaArray: {self.shape} of {self.dtype} on cuda:{self._device}>"


def adopt_layers(layers: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return {
        name: CudaArray(described) if described["cuda_device"] >= 0 else np.asarray(_HostMemory(described))
        for name, described in layers.items()
    }
