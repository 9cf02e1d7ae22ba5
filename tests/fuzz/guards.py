"""Memory between pages that cannot be touched, so that a stray native access ends the process."""

import ctypes
import mmap

import numpy as np

from softgl.device import memory
from softgl.jit.abi import SLACK_BYTES

PAGE = mmap.PAGESIZE


def guarded(size):
    """Zeroed bytes that end at a guard page. They are unmapped once nothing refers to them."""
    end = PAGE + memory.round_up(size, PAGE)
    try:
        block = np.frombuffer(mmap.mmap(-1, end + PAGE, mmap.MAP_PRIVATE), np.uint8)
    except OSError as error:
        raise MemoryError from error
    for guard in block.ctypes.data, block.ctypes.data + end:
        assert _protect(ctypes.c_void_p(guard), ctypes.c_size_t(PAGE), 0) == 0
    return block[end - size : end]


def guard_every_storage():
    """For the rest of the process. The guard is at the first cache line past the slack."""
    allocate = memory.Storage.__init__

    def allocate_guarded(storage, size):
        allocate(storage, size)
        storage.bytes = guarded(memory.round_up(size + SLACK_BYTES, 64))[:size]
        storage.address = memory.address_of(storage.bytes)

    memory.Storage.__init__ = allocate_guarded


_protect = ctypes.CDLL(None).mprotect
