"""Keeps what a warp needs after a barrier in its frame, as the other warps run in between.

The warp's code is emitted as if a barrier were a jump. Each value that is live across one is then
stored where it is made, and loaded in the other blocks that use it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from softgl.jit.kernel_function import KernelFunction
from softgl.lanes import Value
from softgl.lanes.llvm import Block, Phi

_NAME = re.compile(r"%v\d+")
_LABEL = re.compile(r"%(b\d+)")
_REMOVABLE = re.compile(r"%v\d+ = (?!atomicrmw|cmpxchg|load volatile|call i32 %)")


def keep_across(function: KernelFunction, body: Sequence[Block], resumed: Sequence[Block]) -> None:
    """`body` has the warp's blocks, and `resumed` those of them that follow a barrier."""
    _drop_dead_code(function.blocks, function.frame)
    blocks = {block.label: block for block in body}
    incoming: dict[str, list[tuple[Phi, int]]] = defaultdict(list)  # by where it comes from
    for phi in (phi for block in function.blocks for phi in block.phis):
        for position, text in enumerate(phi.incoming):
            incoming[_LABEL.findall(text)[0]].append((phi, position))
    before: dict[str, list[str]] = defaultdict(list)
    homes, users = {}, defaultdict(list)
    for block in body:
        for label in _LABEL.findall(block.exit):
            before[label].append(block.label)
        for phi in block.phis:
            homes[phi.value.data] = block.label
            function.types[phi.value.data] = phi.value.dtype, phi.value.count
        homes |= {made[0]: block.label for line in block.lines if (made := _NAME.match(line))}
        passed = [phi.incoming[position] for phi, position in incoming[block.label]]
        for name in dict.fromkeys(_NAME.findall(" ".join([*block.lines, block.exit, *passed]))):
            users[name].append(block.label)

    after_barriers = {block.label for block in resumed}
    reloads: dict[str, dict[str, int]] = defaultdict(dict)
    for name, home in homes.items():
        others = [label for label in users[name] if label != home]
        if _reaches(others, home, before, after_barriers):
            dtype, count = function.types[name]
            offset = function.reserve(dtype.itemsize * count)
            function.block = blocks[home]
            function.store(function.frame, Value(function, dtype, count, name), offset)
            for label in others:
                reloads[label][name] = offset
    for label, offsets in reloads.items():
        _reload(function, blocks[label], offsets, incoming[label])


def _reaches(starts: list[str], home: str, before: dict[str, list[str]], goals: set[str]) -> bool:
    """Whether a goal lies on a way back from some blocks to `home`."""
    pending, seen = list(starts), {home, *starts}
    while pending:
        label = pending.pop()
        if label in goals:
            return True
        pending += [earlier for earlier in before[label] if earlier not in seen]
        seen.update(before[label])
    return False


def _reload(
    function: KernelFunction, block: Block, offsets: dict[str, int], passed: list[tuple[Phi, int]]
) -> None:
    lines, block.lines, block.known, function.block = block.lines, [], {}, block
    names = {
        name: function.load(function.frame, *function.types[name], offset).data
        for name, offset in offsets.items()
    }

    def renamed(text: str) -> str:
        return _NAME.sub(lambda name: str(names.get(name[0], name[0])), text)

    block.lines += map(renamed, lines)
    block.exit = renamed(block.exit)
    for phi, position in passed:
        phi.incoming[position] = renamed(phi.incoming[position])


def _drop_dead_code(blocks: Sequence[Block], kept: Value) -> None:
    sources: dict[str, list[str]] = {}
    pending = [kept.data]
    for block in blocks:
        pending += _NAME.findall(block.exit)
        for line in (*map(str, block.phis), *block.lines):
            names = _NAME.findall(line)
            if _REMOVABLE.match(line):
                sources[names[0]] = names[1:]
            else:
                pending += names
    while pending:
        pending += sources.pop(pending.pop(), ())
    for block in blocks:
        block.phis = [phi for phi in block.phis if phi.value.data not in sources]
        block.lines = [line for line in block.lines if line.partition(" ")[0] not in sources]
        block.known.clear()
