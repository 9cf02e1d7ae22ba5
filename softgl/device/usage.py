"""Which buffers and images recorded work uses. It is worked out only when somebody asks."""

from __future__ import annotations

from typing import Any

from softgl.device.memory import Image, Storage
from softgl.device.targets import Targets
from softgl.device.transfers import Operation


class Usage:
    """`unread` has entries of `CommandBuffer.kept` that have not been looked into yet."""

    __slots__ = ("known", "unread")

    def __init__(self) -> None:
        self.known: set[object] = set()
        self.unread: list[Any] = []

    def __contains__(self, resource: Storage | Image) -> bool:
        known = self.known
        for entry in self.unread:
            kind = type(entry)
            if kind is tuple:
                known.update(entry[1].storages, entry[2].images, entry[3].storages, entry[4:5])
            elif kind is Operation or kind is Targets:
                known.update(entry.images)
            elif kind is Storage:
                known.add(entry)
        self.unread.clear()
        return resource in known
