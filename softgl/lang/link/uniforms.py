"""Gives uniforms their constant slots, sampler slots and block slots."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence

from softgl.ir.code import Uniforms
from softgl.ir.liveness import Needs
from softgl.isa.interface import MAX_CONSTANTS
from softgl.lang import limits
from softgl.lang.diagnostics import Log
from softgl.lang.link.merging import Global, Unit
from softgl.lang.link.names import Part, parts
from softgl.lang.link.results import STAGES, Sampler, StateUniform, Uniform, UniformBlock
from softgl.lang.link.std140 import BlockLayout
from softgl.lang.shader import linked_type
from softgl.lang.types import Type

_STATE_SLOTS = 1024  # kept free for GL's own state, so that every variant of a program fits


class _Entry:
    """A variable in the default block. Each vector and matrix column has a slot to itself."""

    def __init__(self, name: str, type: Type, samplers: list[Sampler]) -> None:
        self.parts = list(parts(name, type))
        self.storage = storage = Uniforms()
        self.slots = 0
        self.stages: set[str] = set()
        for part in self.parts:
            element = part.element
            if element.base == "bool":
                storage.booleans.update(range(part.offset, part.offset + part.size))
            if element.sampling:
                for one in part.elements():
                    storage.samplers[one.offset] = len(samplers)
                    samplers.append(Sampler(one.name, element.name, len(samplers)))
                storage.words += storage.words[-1:] * part.size or [0] * part.size
                continue
            end = self.slots + part.size // element.rows
            storage.words += [
                4 * s + n for s in range(self.slots, end) for n in range(element.rows)
            ]
            self.slots = end

    def slot(self, part: Part) -> int:
        """Where a part starts among the variable's own slots."""
        return self.storage.words[part.offset] // 4


class UniformTable:
    """The uniforms of one link. One of the user's is active once reachable code names it."""

    def __init__(self, units: Sequence[Unit], log: Log) -> None:
        self._log = log
        self._declared: dict[str, list[Global]] = {}
        for unit in units:
            for uniform in unit.with_storage("uniform"):
                self._declared.setdefault(uniform.key, []).append(uniform)
        self._user: dict[str, _Entry] = {}
        self._state: dict[str, _Entry] = {}
        self._blocks: dict[str, tuple[Uniforms, set[str]]] = {}
        self._block_list: list[tuple[str, BlockLayout, set[str]]] = []
        self._slots: dict[Uniforms, dict[int, int]] = {}  # the constant slot of each own slot
        self.samplers: list[Sampler] = []
        self.uniforms: list[Uniform] = []
        self.state: list[StateUniform] = []
        self.initial = b""
        self.constants = 0
        for first, *_ in self._declared.values():
            if first.block and first.block.packing != "packed":
                self._block(first)

    def user_storage(self, uniform: Global, stage: str) -> tuple[Uniforms, Type]:
        """Where a uniform or a block is, and its type: another stage may give an array its size."""
        if uniform.block:
            storage, stages = self._block(uniform)
            stages.add(stage)
            return storage, uniform.type
        type = self._type(uniform.key)
        if uniform.name not in self._user:
            self._user[uniform.name] = _Entry(uniform.name, type, self.samplers)
        self._user[uniform.name].stages.add(stage)
        return self._user[uniform.name].storage, type

    def _type(self, key: str) -> Type:
        return linked_type([v for uniform in self._declared[key] for v in uniform.declarations])

    def state_storage(self, name: str, type: Type) -> Uniforms:
        """Where one of GL's own uniforms, or of a variant's, is."""
        if name not in self._state:
            self._state[name] = _Entry(name, type, self.samplers)
        return self._state[name].storage

    def _block(self, uniform: Global) -> tuple[Uniforms, set[str]]:
        block = uniform.block
        assert block
        if block.name not in self._blocks:
            prefix = f"{block.name}." if block.instance else ""
            layout = BlockLayout(prefix, uniform.type.without_array)
            count = block.length or 1
            if layout.size > limits.MAX_UNIFORM_BLOCK_SIZE:
                limit = limits.MAX_UNIFORM_BLOCK_SIZE
                message = f"the block {block.token} takes {layout.size} bytes; the limit is {limit}"
                raise self._log.fatal(block.token, message)
            self._limit("uniform blocks", len(self._block_list) + count, "COMBINED_UNIFORM_BLOCKS")
            self._log.raise_errors()
            stages: set[str] = set()
            self._blocks[block.name] = layout.storage(len(self._block_list), count), stages
            names = [f"{block.name}[{n}]" for n in range(block.length or 0)] or [block.name]
            self._block_list += [(name, layout, stages) for name in names]
        return self._blocks[block.name]

    @property
    def blocks(self) -> tuple[UniformBlock, ...]:
        return tuple(
            UniformBlock(name, layout.size, tuple(layout.members), tuple(sorted(stages)))
            for name, layout, stages in self._block_list
        )

    def place_user_uniforms(self) -> None:
        """Call this when the user's shaders have been recorded, before any that a variant adds."""
        words: list[int] = []
        for key, declared in self._declared.items():
            values = [v.value for uniform in declared for v in uniform.declarations if v.value]
            entry = self._user.get(key)
            if entry is None and values:  # programs written on Mesa expect to find these
                entry = _Entry(key, self._type(key), self.samplers)
            if entry is None:
                continue
            storage, first = entry.storage, len(words) // 4
            self._slots[storage] = {slot: first + slot for slot in range(entry.slots)}
            for part in entry.parts:
                slot = storage.samplers.get(part.offset, first + entry.slot(part))
                self.uniforms.append(Uniform(part.name, part.element.name, part.length, slot))
            words += [0] * (4 * entry.slots)
            for word, bits in zip(storage.words, values[0], strict=True) if values else ():
                words[4 * first + word] = bits
        self.initial = struct.pack(f"={len(words)}I", *words)
        self.constants = len(words) // 4
        self._check_limits()

    def _check_limits(self) -> None:
        for stage in STAGES:
            storages = [entry.storage for entry in self._user.values() if stage in entry.stages]
            samplers = sum(len(storage.samplers) for storage in storages)
            scalars = sum(len(storage.words) for storage in storages) - samplers
            blocks = sum(stage in stages for _, _, stages in self._block_list)
            self._limit(f"samplers in its {stage} shader", samplers, "TEXTURE_IMAGE_UNITS")
            self._limit(f"uniform components in its {stage} shader", scalars, "UNIFORM_COMPONENTS")
            self._limit(f"uniform blocks in its {stage} shader", blocks, "UNIFORM_BLOCKS")
        self._limit("samplers", len(self.samplers), "COMBINED_TEXTURE_IMAGE_UNITS")
        if self.constants > (limit := MAX_CONSTANTS - _STATE_SLOTS):
            message = (
                f"the uniforms hold {self.constants} scalars and vectors; the limit is {limit}"
            )
            self._log.error(None, message)

    def _limit(self, what: str, count: int, name: str) -> None:
        if count > (limit := getattr(limits, f"MAX_{name}")):
            self._log.error(None, f"the program has {count} {what}; the limit is {limit}")

    def place_state(self, needs: Iterable[Needs]) -> None:
        """Give slots to just those vectors and matrices of GL's state that live code reads."""
        needs = list(needs)
        for entry in self._state.values():
            storage = entry.storage
            indexed = any(storage in need.indexed for need in needs)
            live = {word // 4 for need in needs for word in need.words.get(storage, ())}
            slots = self._slots[storage] = {}
            for part in (one for whole in entry.parts for one in whole.elements()):
                own = range(entry.slot(part), entry.slot(part) + part.element.columns)
                if own and (indexed or not live.isdisjoint(own)):
                    self.state.append(StateUniform(part.name, part.element.name, self.constants))
                    slots.update(zip(own, range(self.constants, MAX_CONSTANTS), strict=False))
                    self.constants += len(own)

    def component(self, storage: Uniforms, word: int) -> int:
        """The component, as 4 * constant slot + its place in that, of a word of a variable."""
        return 4 * self._slots[storage][word // 4] + word % 4
