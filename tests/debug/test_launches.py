import numpy as np
import pytest

from softgl import debug
from softgl.compute import brook, cuda

CUDA = """
__global__ void mirror(float *data, int *unused) {
    __shared__ float tile[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = data[i];
    __syncthreads();
    float other = tile[63 - threadIdx.x];
    if (threadIdx.x < 40)
        data[i] = sqrtf(other - 100.0f);
}"""
BROOK = """
kernel void count(float x<>, float table[], float limit, out float r<>) {
    float turns = 0;
    while (turns < min(x, limit))
        turns += table[turns];
    r = turns;
}
reduce void total(float x<>, reduce float sum<>) { sum += x; }
"""


def assigned(trace, name):
    return [line.assigned[name] for line in trace.lines if name in line.assigned]


def test_a_cuda_thread_is_stepped_on_memory_as_it_was():
    data = np.arange(128, dtype=np.float32)
    with debug.capture() as frame:
        cuda.compile(CUDA).mirror[2, 64](data, np.zeros(1, np.int32))
    (launch,) = frame.launches
    trace = launch.trace(thread=2, block=1)
    assert (assigned(trace, "i"), assigned(trace, "other")) == ([(66,)], [(125,)])
    assert trace.first_nan is None
    assert data[66] == 5
    assert any(step.instruction == "BAR" for step in trace.instructions)
    assert launch.trace(2).first_nan.span.line == 9
    whole, split = launch.warps(1)
    assert (whole.lane_use, whole.divergent_branches, split.divergent_branches) == (1, 0, 1)
    assert split.lane_use < launch.cost.lane_use < 1
    assert "mirror" in str(frame.costs())
    with pytest.raises(ValueError, match="no thread 0 in block 2"):
        launch.trace(0, 2)


def test_a_brook_element_is_stepped_though_its_array_was_overwritten():
    module, x = brook.compile(BROOK), np.full(288, 4, np.float32)
    x[256:] = np.arange(32)
    with debug.capture() as frame:
        module.count(x, np.ones(9, np.float32), 8, x)
        module.total(x)
    counting, adding = frame.launches
    trace = counting.trace(259)
    assert assigned(trace, "turns") == [(0,), (1,), (2,), (3,)]
    assert trace.outputs == {"r": (x[259],)}
    assert {warp.lane_use for warp in counting.warps(0)} == {1}
    (uneven,) = counting.warps(1)
    assert (uneven.divergent_branches, uneven.lane_use < 0.9) == (8, True)
    assert adding.trace(0).outputs == {"sum": (4 * 288 / adding.threads,)}
    assert counting.cost.milliseconds > 0


def test_launches_after_the_block_are_not_kept():
    with debug.capture() as frame:
        pass
    brook.compile(BROOK).total(np.ones(4, np.float32))
    assert (frame.launches, str(frame.costs())) == ([], "The frame has no draws.")
