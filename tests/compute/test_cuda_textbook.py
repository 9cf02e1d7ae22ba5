"""Each kernel against numpy, as machine code and on the interpreter, which also looks for races."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from softgl import isa
from softgl.compute import cuda

SOURCE = Path(__file__).with_name("textbook.cu")


@pytest.fixture(scope="module", params=[False, True], ids=["jit", "interpreter"])
def module(request):
    return cuda.compile(SOURCE, check_races=request.param)


def floats(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def integers(count):
    return np.random.default_rng(count).integers(-99, 99, count, np.int32)


@pytest.mark.parametrize("threads", [1, 50, 256])
def test_saxpy_and_a_grid_stride_loop(module, threads):
    x, y = floats(301), np.ones(301, np.float32)
    module.saxpy[-(-301 // threads), threads](301, 2, x, y)
    assert_array_equal(y, 2 * x + 1)
    module.strided[2, threads](301, y)
    assert_array_equal(y, np.arange(301) / 2)


@pytest.mark.parametrize("block", [(8, 3, 2), (3, 5, 7), (32, 2, 1)])
def test_three_dimensions(module, block):
    z, y, x = np.indices((2 * block[2], 3 * block[1], 2 * block[0]))
    out = np.zeros(x.shape, np.uint32)
    module.number3d[(2, 3, 2), block](out, x.shape[2], x.shape[1])
    assert_array_equal(out, 10000 * z + 100 * y + x)


def test_tiled_product_of_structs_that_hold_pointers(module):
    a, b, c = floats(32, 48), floats(48, 64), np.zeros((32, 64), np.float32)
    right = {"width": 64, "height": 48, "stride": 64, "elements": b}
    module.matmul[(4, 2), (16, 16)]((48, 32, 48, a), right, (64, 32, 64, c))
    assert_allclose(c, a @ b, atol=1e-4)


def test_transpose(module):
    image, out = floats(45, 70), np.zeros((70, 45), np.float32)
    module.transpose[(3, 2), (32, 8)](out, image, 70, 45)
    assert_array_equal(out, image.T)


@pytest.mark.parametrize("name", ["reduce_interleaved", "reduce_unrolled", "reduce_shuffled"])
def test_reductions(module, name):
    values, sums = integers(1000), np.zeros(4, np.int32)
    kernel = getattr(module, name)
    if name == "reduce_unrolled" and kernel.check_races:  # it counts on a warp's running in step
        with pytest.raises(cuda.KernelError, match="race"):
            kernel[4, 256, 1024](values, sums, 1000)
        return
    kernel[4, 256, 1024](values, sums, 1000)
    assert_array_equal(sums, np.add.reduceat(values, range(0, 1000, 256)))


def test_the_last_block_finishes_a_dot_product(module):
    a, b, total = floats(999), floats(1000), np.zeros(1, np.float32)
    module.dot_product[5, 64](a, b, 999, np.zeros(5, np.float32), total)
    assert total[0] == pytest.approx(a @ b[:999], abs=1e-3)
    assert module.retired == 0


def test_scan_and_sort(module):
    values, out = integers(64), np.zeros(64, np.int32)
    module.scan_swapping[1, 64](values, out)
    assert_array_equal(out, values.cumsum())
    expected = np.sort(values)
    module.bitonic[1, 64, 256](values)
    assert_array_equal(values, expected)


def test_histogram_of_text(module):
    text, bins = np.frombuffer(b"massively parallel, 1 2 3" * 9, np.uint8), np.zeros(7, np.uint32)
    module.letters[3, 32](text, len(text), bins)
    assert_array_equal(bins, np.bincount((text[text >= 97] - 97) // 4))


def test_convolution_with_a_constant_mask(module):
    image, out, mask = floats(20, 30), np.zeros((20, 30), np.float32), floats(3, 3)
    module.convolve[(2, 2), (16, 16)](image, out, 30, 20)
    assert_array_equal(out, image)
    module.mask = mask
    module.convolve[(2, 2), (16, 16)](image, out, 30, 20)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1), (3, 3))
    assert_allclose(out, (windows * mask).sum((2, 3)), atol=1e-5)


def test_bytes(module):
    rgb = integers(300).astype(np.uint8).reshape(100, 3)
    out, rgba = np.zeros(100, np.uint8), np.zeros((100, 4), np.uint8)
    module.grey[2, 64](out, rgb, rgba, 100)
    assert_array_equal(out, rgb.sum(1) // 3)
    r, g, b = rgb.T
    assert_array_equal(rgba.T, [255 - r, g + 200, b + 1, np.full(100, 255)])


def test_methods_and_operators(module):
    turns = np.zeros((20, 20), np.int32)
    module.julia[20, 20](turns, 20)
    x, y = np.indices((20, 20)) * 0.15 - 1.5
    z, expected, going = x + 1j * y, np.zeros((20, 20)), np.ones((20, 20), bool)
    for _ in range(8):
        z = np.where(going, z * z + (-0.8 + 0.156j), 0)
        going &= abs(z) ** 2 <= 1000
        expected += going
    assert_array_equal(turns, expected)


@pytest.mark.parametrize("packed", [False, True])
def test_structs(module, packed):
    dtype = module.dtype("Particle")
    assert dtype.itemsize == 32
    particles = np.zeros(40, [(name, dtype[name]) for name in dtype.names] if packed else dtype)
    particles["position"], particles["velocity"] = floats(40, 3), 0.25
    particles["kind"] = kinds = np.resize([0, 5, -3], 40)
    expected = particles["position"] + np.float32(0.5) * (kinds == 5)[:, None]
    module.step[1, 64](particles, 40)
    assert_array_equal(particles["position"], expected)
    assert_array_equal(particles["hit"], expected[:, 1] < 0)
    assert_array_equal(particles["age"], -1 * (kinds != 0))


def test_casts_between_pointers(module):
    values, out = floats(50, 4), np.zeros((50, 4), np.float32)
    module.copy4[1, 64](values, out, 200)
    assert_array_equal(out, values[:, ::-1])


def test_local_arrays_and_pointers_to_them(module):
    rows, (medians, sums) = floats(70, 9), np.zeros((2, 70), np.float32)
    module.median[1, 70](rows, medians, None)
    assert_array_equal(medians, np.median(rows, 1))
    module.median[1, 70](rows, medians, sums)
    assert_allclose(sums, rows.sum(1), atol=1e-5)


def test_sparse_product(module):
    matrix, x, y = np.maximum(floats(50, 20), 0), floats(20), np.zeros(50, np.float32)
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(51)).astype(np.int32)
    module.spmv[1, 64](50, starts, columns.astype(np.int32), matrix[rows, columns], x, y)
    assert_allclose(y, matrix @ x, atol=1e-5)


def test_compaction_keeps_its_order(module):
    values, kept = floats(200), np.zeros(200, np.float32)
    count, largest = np.zeros(1, np.int32), np.zeros(1, np.float32)
    module.positives[4, 64](values, 200, kept, count, largest)
    assert_array_equal(kept[: count[0]], values[values > 0])
    assert largest == values.max()


def test_shuffles_votes_and_bits(module):
    out, t = np.zeros((64, 8), np.int32), np.arange(64)
    module.warps[1, 64](out)
    quotient = np.trunc((t - 20) / (t % 5 - 7)) + 100 * np.fmod(t - 20, t % 5 + 2)
    bits = [
        (n & -n).bit_length() + 100 * (32 - n.bit_length()) + 10000 * int(f"{n:06b}"[::-1], 2)
        for n in range(64)
    ]
    expected = [
        np.where(t % 32 < 3, t, t - 3), t ^ 5, np.where(t % 8 < 6, t + 2, t),
        np.where(t < 32, 2, 1), [22] * 64, t % 2 * (0xAAAAAAAA - 2**32), quotient, bits,
    ]  # fmt: skip
    assert_array_equal(out.T, expected)


def test_every_kernel_survives_assembly_and_the_binary():
    kernels = [k for k in vars(cuda.compile(SOURCE)).values() if isinstance(k, cuda.Kernel)]
    assert len(kernels) >= 20
    for kernel in kernels:
        assert isa.assemble(isa.disassemble(kernel.program, True)) == kernel.program
        assert isa.decode(isa.encode(kernel.program)) == kernel.program
