"""Dictionaries as caches, for look-ups that are too frequent for functools.lru_cache's hashing."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def remember(cache: dict[K, V], key: K, value: V, limit: int) -> V:
    """Add an entry, in place of the oldest if the cache is full."""
    if len(cache) >= limit:
        del cache[next(iter(cache))]
    cache[key] = value
    return value
