"""Orders a basic block so that independent work is side by side.

A shader lists one chain of arithmetic after another: one light, then the next. A processor looks
only about a hundred instructions ahead, so it would wait out each chain's latency in turn, and LLVM
leaves the order nearly as it finds it.
"""

import re

_NAME = re.compile(r"%v\d+")
_OPERATION = re.compile(r"= (?:call [^@]*@llvm\.)?([a-z]+)")
_LATENCIES = {"fdiv": 11, "sqrt": 14, "fma": 4, "fmul": 4, "fadd": 3, "fsub": 3, "floor": 3}
_LATENCIES |= dict.fromkeys(("bitcast", "load", "fneg", "inttoptr", "getelementptr"), 0)


def by_readiness(lines: list[str]) -> list[str]:
    """LLVM instructions, sorted by when their operands are ready. Memory keeps its order."""
    ready: dict[str, int] = {}
    starts = []
    last_write = last_access = 0
    for line in lines:
        names = _NAME.findall(line)
        start = max([ready.get(name, 0) for name in names], default=0)
        if result := _OPERATION.search(line):
            if result[1] == "load":
                start = max(start, last_write)
                last_access = max(last_access, start)
            ready[names[0]] = start + _LATENCIES.get(result[1], 1)
        else:
            start = last_write = last_access = max(start, last_access)
        starts.append(start)
    return [lines[n] for n in sorted(range(len(lines)), key=starts.__getitem__)]
