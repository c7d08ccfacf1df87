"""Calls the C++ library. python/binding.cpp is the other side."""

import ctypes
import json
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

library = ctypes.CDLL(str(Path(__file__).with_name("libbinding.so")))
library.rayscope_call.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_bool)]
library.rayscope_call.restype = ctypes.c_char_p
library.rayscope_release.argtypes = [ctypes.c_void_p]
library.rayscope_release.restype = None
library.rayscope_export.argtypes = [ctypes.c_void_p]
library.rayscope_export.restype = ctypes.c_void_p


class Error(Exception):
    """Bad input or a failed run. The message names the argument or the file, and the cause."""

    __module__ = "rayscope"


class Handle:
    """Owns an object of the library."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.process = os.getpid()

    # The defaults keep the functions alive while the interpreter shuts down.
    def __del__(
        self, release: Callable[[int], None] = library.rayscope_release, getpid: Callable[[], int] = os.getpid
    ) -> None:
        # A forked child has the driver's memory but not its threads, and would wait for them for ever.
        if getpid() == self.process:
            release(self.address)

    def __reduce__(self) -> Any:
        raise Error("a scene, a renderer or a result on the GPU cannot be copied or pickled; make a new one instead")


def _encode(value: object) -> object:
    if isinstance(value, Handle):
        return value.address
    if isinstance(value, np.ndarray) and value.flags.c_contiguous:
        return {"address": value.ctypes.data, "bytes": value.nbytes}
    raise TypeError(f"{type(value).__name__} cannot be passed to the library")


def call(name: str, adopt: Callable[[Any], Any] = lambda value: value, /, **arguments: object) -> Any:
    """Calls a function of the library, without the GIL. `adopt` takes over any handles in the result.

    Python handles Ctrl-C only on the main thread, and only between calls into C. So the work runs on another thread,
    which also keeps the arguments alive until it has noticed that it is cancelled.
    """
    text = json.dumps(arguments, default=_encode).encode()
    cancel = ctypes.c_bool()
    outcome: Future[dict[str, Any]] = Future()

    def work(_kept_alive: object) -> None:
        try:
            reply = json.loads(library.rayscope_call(name.encode(), text, ctypes.byref(cancel)))
            outcome.set_result(reply if "error" in reply else reply | {"value": adopt(reply["value"])})
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=work, args=(arguments,), name="rayscope")
    try:
        worker.start()
        reply = outcome.result()
    except BaseException:
        cancel.value = True
        raise
    worker.join()
    for message in reply["warnings"]:
        warnings.warn(message, stacklevel=3)
    if "error" in reply:
        raise Error(reply["error"])
    return reply["value"]
