"""Make seeded random GL calls, valid and not; only GLError, TypeError or ValueError may come out.

Each episode has a new context and a seed of its own, so `--seed N --calls 1 --trace` repeats one.
"""

import argparse
import faulthandler
import re
import reprlib
import sys
import traceback
import warnings
from collections import Counter
from random import Random

import numpy as np

import softgl
from softgl import gl
from softgl.device import CommandBuffer, commands, threads
from softgl.gl.classic import lists
from softgl.gl.entry import IMPLEMENTATIONS
from softgl.jit import stubs
from softgl.jit.stubs.records import DRAW_BYTES
from tests.fuzz import recipes
from tests.fuzz.arguments import Arguments, arrays

EPISODE_CALLS = 500
HANG_SECONDS = 60
PIXELS_WORTH_STARTING = commands._PIXELS_WORTH_STARTING
KINDS = {
    "draws": r"gl(Multi)?Draw(Arrays|Elements|Range)|glEnd$",
    "uploads": r"gl(Compressed)?Tex(Sub)?Image|glBuffer(Sub)?Data",
    "blits and copies": r"glBlit|glCopy",
    "read-backs": r"glReadPixels|glGetTexImage",
}


def families():
    """Calls that differ only in suffix are one family, or glVertex and kin would swamp all."""
    found = {}
    for name in sorted(IMPLEMENTATIONS.keys() & vars(gl).keys()):
        found.setdefault(re.sub(r"[1-4]N?u?[bsifd]v?$", "", name), []).append(name)
    return list(found.values())


def count_shortcuts(counts):
    """For the rest of the process. A draw that reaches a pass without `draw` is a stub's."""
    draw, run_job = CommandBuffer.draw, threads.run_job

    def counted_draw(*arguments):
        counts["draws by stubs"] -= 1
        return draw(*arguments)

    def counted_job(draws, *rest):
        pipelines = np.frombuffer(bytes(draws), np.int64)[:: DRAW_BYTES // 8]
        counts["draws by stubs"] += np.count_nonzero(pipelines)
        run_job(draws, *rest)
        counts["passes left running"] += bool(threads._pool.behind)

    CommandBuffer.draw, threads.run_job = counted_draw, counted_job


class Fuzzer:
    def __init__(self, allocate, trace):
        self.allocate, self.trace, self.families = allocate, trace, families()
        self.accepted, self.refused, self.faults = Counter(), Counter(), Counter()
        self.shortcuts = Counter()
        count_shortcuts(self.shortcuts)

    @property
    def calls(self):
        return self.accepted.total() + self.refused.total() + self.faults.total()

    def attempt(self, name, function, *arguments):
        if self.trace:
            print(name, *map(reprlib.repr, arguments), flush=True)
        try:
            result = function(*arguments)
        except (gl.GLError, TypeError, ValueError) as error:
            self.refused["GLError" if isinstance(error, gl.GLError) else "other"] += 1
            return None
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} at {place.filename}:{place.lineno}"
            if fault not in self.faults:
                print(f"seed {self.seed}: {name}{reprlib.repr(arguments)}: {fault}: {error}")
            self.faults[fault] += 1
            return None
        self.accepted[name] += 1
        return result

    def call(self, name, *arguments):
        if self.random.random() < self.spoiling:
            arguments = self.arguments.mutated(name, arguments)
        return self.attempt(name, getattr(gl, name), *arguments)

    def episode(self, seed):
        self.seed, self.random, end = seed, Random(seed), self.calls + EPISODE_CALLS
        self.arguments = Arguments(self.random, arrays(self.allocate))
        pick, sides = self.random.choice, recipes.SIDES
        # These targets are so small that few jobs would ever be left running.
        commands._PIXELS_WORTH_STARTING = 1 if seed % 2 else PIXELS_WORTH_STARTING
        with softgl.Context(pick(sides), pick(sides), samples=pick((0, 0, 0, 4))) as context:
            self.spoiling = 0
            for recipe in recipes.SET_UP:
                recipe(self.call, pick)
            self.spoiling = pick((0.03, 0.1, 0.3))
            while self.calls < end:
                pick(recipes.RECIPES)(self.call, pick)
                for _ in range(pick((0, 4, 20))):
                    name = pick(pick(self.families))
                    self.call(name, *self.arguments.fresh(name))
                if self.random.random() < 0.03:
                    self.attempt("resize", context.resize, pick(sides), pick(sides))
                if self.random.random() < 0.2:  # or a stray glBegin would get the rest refused
                    self.call(pick(("glEnd", "glEndList")))
            self.attempt("pixels", context.pixels)

    def report(self):
        print(f"{self.calls} calls: {self.faults.total()} faults")
        print(f"{self.accepted.total()} accepted, by {len(self.accepted)} functions")
        for kind, pattern in KINDS.items():
            print(sum(n for name, n in self.accepted.items() if re.match(pattern, name)), kind)
        print(*(f"{count} {kind}" for kind, count in self.shortcuts.items()), sep=", ")
        print(self.refused["GLError"], "GLError,", self.refused["other"], "TypeError or ValueError")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5000, help="at least; episodes run whole")
    parser.add_argument("--seed", type=int, default=0, help="of the first episode")
    parser.add_argument("--guard-pages", action="store_true", help="needs mprotect")
    parser.add_argument("--trace", action="store_true", help="print each call before it is made")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    faulthandler.enable()
    lists._MOST_NESTING = 2  # or a list that calls itself twice would rightly take 2**64 calls
    softgl.set_threads(2)  # one would leave no pass running
    stubs.load()  # which otherwise happens after some calls, and an episode alone would differ
    if options.guard_pages:
        from tests.fuzz import guards

        guards.guard_every_storage()
    allocate = guards.guarded if options.guard_pages else lambda size: np.zeros(size, np.uint8)
    fuzzer, seed = Fuzzer(allocate, options.trace), options.seed
    while fuzzer.calls < options.calls:
        print(f"seed {seed}", end="\r", file=sys.stderr)  # a crash leaves the last one showing
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        fuzzer.episode(seed)
        seed += 1
    fuzzer.report()
    return bool(fuzzer.faults)


if __name__ == "__main__":
    sys.exit(main())
