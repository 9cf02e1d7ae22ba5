"""Random kernels give the same bytes as machine code and on the interpreter."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from softgl.compute import cuda

_BLOCKS = [(64, 1, 1), (50, 1, 1), (16, 3, 1), (8, 2, 3), (5, 9, 1)]


def _value(pick, depth=2):
    if not depth:
        return pick(["a", "b", "t", "threadIdx.x", "threadIdx.y", "blockIdx.x", "n", "3", "-2"])
    left, right = _value(pick, depth - 1), _value(pick, pick([0, depth - 1]))
    return pick([
        f"(int)({left} {pick('++-*^&/%')} {right})", f"in[({left}) & 255]", "in[t + n]",
        "in[3 * threadIdx.x + threadIdx.y]", f"__shfl_xor({left}, 3)", f"own[({left}) & 15]",
    ])  # fmt: skip


def _statements(pick, depth, together):
    """Barriers go only where the whole block is `together`."""

    def one():
        target, value, i = pick("ab"), _value(pick), f"i{depth}"
        simple = [f"{target} += {value};", f"{target} = {value};", f"own[{target} & 15] = {value};"]
        swap = f"s[t] = {value}; __syncthreads(); {target} += s[(t + n) % size]; __syncthreads();"
        if not depth:
            return pick(simple + [swap] * 2 * together)
        apart, same = (_statements(pick, depth - 1, flag) for flag in (False, together))
        return pick([
            f"if ({value} & 1) {{ {apart} }} else {pick(simple)}",
            f"if (blockIdx.x < n - 2) {{ {same} }}",
            f"for (int {i} = 0; {i} < n; {i}++) {{ {same} }}",
            f"for (int {i} = t; {i} < 70; {i} += 31) {{ a += in[{i}]; if (b & 4) break; {apart} }}",
        ])  # fmt: skip

    return one() + one()


@pytest.mark.parametrize("seed", range(5))
def test_the_jit_agrees_with_the_interpreter(seed):
    module = cuda.compile(f"""__global__ void k(const int *in, int2 *out, int n) {{
        __shared__ int s[64];
        int size = blockDim.x * blockDim.y * blockDim.z, own[16] = {{0}};
        int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, a = t, b = n;
        {_statements(random.Random(seed).choice, 2, True)}
        out[blockIdx.x * size + t] = make_int2(a, b);
    }}""")
    given = np.random.default_rng(seed).integers(-999, 999, 256, np.int32)
    compiled, interpreted = np.zeros((2, 128, 2), np.int32)
    launch = module.k[2, _BLOCKS[seed % len(_BLOCKS)]]
    launch(given, compiled, 3)
    launch(given, interpreted, 3, check_races=True)
    assert_array_equal(compiled, interpreted)
