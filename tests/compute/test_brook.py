import functools
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softgl
from softgl.compute import brook

MODULE = brook.compile("""
kernel void saxpy(float a, float4 x<>, float4 y<>, out float4 r<>) { r = a * x + y; }
kernel void copy1(float a<>, out float r<>) { r = a; }
kernel void copy2(float2 a<>, out float2 r<>) { r = a; }
kernel void copy3(float3 a<>, out float3 r<>) { r = a; }
kernel void copy4(float4 a<>, out float4 r<>) { r = a; }
kernel void both(float a<>, float b<>, out float sum<>, out float gap<>) {
    sum = a + b; gap = a - b;
}
kernel void where(float a<>, out float4 own<>, out float4 its<>) {
    own = indexof(own); its = indexof a;
}
kernel void gather1(float i<>, float g[], out float r<>) { r = g[i]; }
kernel void gather2(float2 at<>, float3 g[][], out float3 r<>) { r = g[at]; }
kernel void gather4(float g[][][][], out float r<>) { r = g[indexof(r).wzyx]; }
kernel void sized(float g[2][3], out float r<>) { r = g[1][2]; }
kernel void mark(float a<>, out float r<>) { if (a > 0.5) r = -1; }
kernel void whole(int k, uint u, bool flip, int2 a<>, out int2 r<>) { r = flip ? a.yx * k : a + u; }

kernel float shifted(float g[], float s<>, float by) { return g[indexof(s) + by]; }
kernel void pair(float g[], float h[], float s<>, out float r<>) {
    r = shifted(g, s, 1) + shifted(h, r, shifted(g, s, 0) * 0);
}

typedef struct { float3 place; int id; float2x2 turn; } Item;
kernel void move(Item base, Item item<>, Item others[], out Item moved<>) {
    moved.place = base.place + item.place + others[item.id].place;
    moved.id = base.id + others[item.id].id;
    moved.turn = mul(item.turn, base.turn);
}
struct Span { float low, high; };
kernel void width(Span s<>, out float r<>) { r = s.high - s.low; }

reduce void total(float v<>, reduce float sum<>) { sum += v; }
reduce void product(float v<>, reduce float r<>) { r *= v; }
reduce void highest(reduce float3 r, float3 v<>) { r = max(r, v); }
reduce void last(float v<>, reduce float r<>) { r = v; }
reduce void modular(int n, int v<>, reduce int r<>) { r = (r + v) % n; }
reduce void compose(uint2 f<>, reduce uint2 r<>) { r = uint2(f.x * r.x, f.x * r.y + f.y); }
reduce void hull(Span s<>, reduce Span r<>) {
    r.low = min(r.low, s.low); r.high = max(r.high, s.high);
}
kernel void spin(uint turns, uint a<>, out uint r<>) {
    r = a;
    for (uint i = 0; i < turns || turns == 0; i++) r = r * 3 + 1;
}
""")


def random(*shape):
    return np.random.default_rng(shape).random(shape, "f")


def empty(*shape):
    return np.full(shape, np.nan, "f")


@st.composite
def laid_out(draw, values):
    """A view with these values in some other layout, and the array that it is part of."""
    order = draw(st.permutations(range(values.ndim)) | st.just(range(values.ndim)))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in order]
    margins = [draw(st.integers(0, 1)) for _ in order]
    outer = [n * abs(s) + m for n, s, m in zip(values.shape, steps, margins, strict=True)]
    whole = np.zeros([outer[axis] for axis in order], values.dtype).transpose(np.argsort(order))
    view = whole[tuple(slice(m, None) for m in margins)][tuple(slice(None, None, s) for s in steps)]
    view[...] = values
    return view, whole


@st.composite
def extents(draw):
    """For each of one to four axes, a count of blocks and their length."""
    rank = draw(st.integers(1, 4))
    most = (700, 40, 9, 5)[rank - 1]
    return [(draw(st.integers(1, most)), draw(st.sampled_from([1, 1, 2, 3]))) for _ in range(rank)]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.data(), extents(), st.integers(1, 4))
def test_any_layout_and_resizing_reads_the_right_element(data, axes, size):
    pairs = [(n, n * k)[:: data.draw(st.sampled_from([1, -1]))] for n, k in axes]
    own, shape = zip(*pairs, strict=True)
    last = (size,) * (size > 1)
    values = random(*own, *last) + 1
    source, _ = data.draw(laid_out(values))
    target, whole = data.draw(laid_out(empty(*shape, *last)))
    MODULE[f"copy{size}"](source, target)
    assert (target == values[np.ix_(*(np.arange(n) * m // n for m, n in pairs))]).all()
    assert np.count_nonzero(whole) == target.size


@settings(max_examples=40, deadline=None, derandomize=True)
@given(extents())
def test_indexof_is_each_streams_own_position_with_the_column_in_x(axes):
    shape = [n * k for n, k in axes]
    own, its = empty(*shape, 4), empty(*shape, 4)
    MODULE.where(random(*(n for n, _ in axes)), own, its)
    for component, index in enumerate(np.indices(shape)[::-1]):
        assert (own[..., component] == index).all()
        assert (its[..., component] == index // axes[-1 - component][1]).all()
    assert not own[..., len(shape) :].any()


def test_a_position_past_a_floats_precision_gathers_exactly():
    kernel = brook.compile("kernel void f(int g[], out int r<>) { r = g[indexof(r)]; }").f
    values = np.arange(2**24 + 9, dtype=np.int32)
    result = np.empty_like(values)
    kernel(values, result)
    assert (result[-9:] == values[-9:]).all()


@pytest.mark.parametrize(("size", "step"), [(1, 1), (1, -2), (2, 1), (3, 1), (3, 2), (4, 1)])
def test_long_streams_give_the_same_as_their_parts(size, step):
    type = f"float{size}".removesuffix("1")
    kernel = brook.compile(f"""
        kernel void f(float k, {type} a<>, {type} one<>, float g[], out {type} r<>) {{
            r += k * a + one;
            if (a.x > 0.5) r = sin(r) + g[a.x * 9] + cos(a);
        }}""").f
    last = (size,) * (size > 1)
    values, one, table = random(70_006, *last)[::step], random(1, *last), random(9)
    whole, parts = np.ones((2, len(values) + 1, *last), "f")
    kernel(3, values, one, table, whole[:-1])
    for part, result in zip(np.array_split(values, 7), np.array_split(parts[:-1], 7), strict=True):
        kernel(3, part, one, table, result)
    assert (whole == parts).all()


def test_domains_are_not_copied():
    source, target = random(600, 600), empty(600, 600)
    MODULE.copy1(source[::2, 100:400], target[:300, ::-2])
    tracemalloc.start()
    MODULE.copy1(source[::2, 100:400], target[:300, ::-2])
    MODULE.gather1(source[0], source.ravel()[::-3], target[-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 300 * 4


def test_gathers_round_as_brook_does_and_clamp_to_the_edge():
    table, result = np.float32([10, 11, 12, 13]), empty(9)
    MODULE.gather1(np.float32([0, 0.7, 0.75, 2.9, -5, 4, 1e20, -np.inf, np.nan]), table, result)
    assert result.tolist() == [10, 10, 11, 13, 10, 13, 13, 10, 10]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data(), st.integers(1, 3), st.integers(1, 90), st.sampled_from([0, 1, 7]))
def test_gathers_from_any_layout(data, height, width, step):
    values = random(height, width, 3)
    table, _ = data.draw(laid_out(values))
    x, y = np.arange(100) * step % 97 - 2, np.arange(100) // 30
    result = empty(100, 3)
    MODULE.gather2(np.stack([x, y], 1, dtype="f"), table, result)
    assert (result == values[y.clip(0, height - 1), x.clip(0, width - 1)]).all()


def test_gathers_with_four_axes_and_with_declared_sizes():
    table, result = random(2, 3, 4, 5), empty(5, 4, 3, 2)
    MODULE.gather4(table, result)
    assert (result == table.T).all()
    MODULE.sized(table[:, :, 0, 0], result)
    assert (result == table[1, 2, 0, 0]).all()


def test_a_called_kernel_gets_gather_arrays_and_positions():
    g, h, result = random(4), random(6), empty(6)
    MODULE.pair(g, h, random(3), result)
    assert (result == g[[1, 1, 2, 2, 3, 3]] + h).all()


def test_iterators_leave_out_their_end():
    line, plane = empty(10, 2), empty(4, 5, 2)
    MODULE.copy2(brook.iter((0, 5), (1, -5), 10), line)
    np.testing.assert_allclose(line, np.linspace((0, 5), (1, -5), 10, endpoint=False), atol=1e-7)
    MODULE.copy2(brook.iter((-1, 0), (4, 8), (4, 5)), plane)
    assert (plane == np.dstack(np.meshgrid(range(-1, 4), range(0, 8, 2)))).all()
    MODULE.copy1(brook.iter(0, 5, 5), line[:, 0])
    assert (line[:, 0] == np.arange(10) // 2).all()


def test_integers_and_constants_of_each_kind():
    values, result = np.int32([[1, 2**24 + 1]]), np.zeros((1, 2), np.int32)
    MODULE.whole(-3, 0, True, values, result)
    assert (result == -3 * values[:, ::-1]).all()
    MODULE.whole(0, np.float64(4), flip=np.False_, r=result, a=values)
    assert (result == values + 4).all()


def test_structs_go_by_field_name_whatever_the_padding():
    fields = [("turn", "f4", (2, 2)), ("flag", "u1"), ("id", "i4"), ("place", "f4", 3)]
    items, moved = np.zeros((2, 300), fields)
    items["turn"], items["place"], items["id"] = (
        random(300, 2, 2),
        random(300, 3),
        range(299, -1, -1),
    )
    moved["flag"] = 7
    for base in (
        {"place": (1, 2, 3), "id": 5, "turn": [[0, 1], [1, 0]]},
        ((1, 2, 3), 5, [0, 1, 1, 0]),
    ):
        MODULE.move(base, items, items, moved)
        assert np.allclose(moved["place"], items["place"] + items["place"][::-1] + (1, 2, 3))
        assert (moved["id"] == np.arange(300) + 5).all()
        assert (moved["turn"] == items["turn"][..., ::-1]).all()
    assert (moved["flag"] == 7).all()


def test_a_struct_of_floats_may_be_a_plain_array():
    spans, result = random(50, 2), empty(50)
    MODULE.width(spans, result)
    assert (result == spans[:, 1] - spans[:, 0]).all()
    assert MODULE.hull(spans).tolist() == (spans[:, 0].min(), spans[:, 1].max())


def test_more_outputs_than_one_program_has():
    outputs = ", ".join(f"out float3 r{n}<>" for n in range(11))
    body = "".join(f"r{n} = a * {n};" for n in range(11))
    kernel = brook.compile(f"kernel void f(float3 a<>, {outputs}) {{ {body} }}").f
    results = random(11, 300, 3)
    expected = np.multiply.outer(np.arange(11, dtype="f"), results[0])
    kernel(results[0], *results)
    assert (results == expected).all()


def test_an_output_keeps_what_the_kernel_does_not_assign():
    values, result = random(100), np.arange(100, dtype="f")
    MODULE.mark(values, result)
    assert (result == np.where(values > 0.5, -1, np.arange(100))).all()


def test_inputs_are_read_before_outputs_that_overlap_them_are_written():
    a, b = random(2, 100_000)
    expected = a + b, a - b
    MODULE.both(a, b, b, a)
    assert np.array_equal((b, a), expected)
    MODULE.copy1(a[:-1], a[1:])
    MODULE.copy1(b[::-1], b)
    assert np.array_equal(a[1:], expected[1][:-1]) and np.array_equal(b, expected[0][::-1])


def test_interleaved_slices_do_not_overlap():
    both = random(20)
    MODULE.gather1(brook.iter(0, 10, 10), both[::2], both[1::2])
    assert (both[::2] == both[1::2]).all()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data(), extents())
def test_a_reduction_folds_each_block_in_row_major_order(data, axes):
    shape, blocks = [n * k for n, k in axes], [k for _, k in axes]
    maps = np.random.default_rng(1).integers(0, 2**32, (*shape, 2), np.uint32) | 1
    target, _ = data.draw(laid_out(np.zeros((*blocks, 2), np.uint32)))
    assert MODULE.compose(data.draw(laid_out(maps))[0], target) is target
    for block in np.ndindex(*blocks):
        part = maps[tuple(slice(i * n, i * n + n) for i, (n, _) in zip(block, axes, strict=True))]
        expected = functools.reduce(
            lambda r, f: [f[0] * r[0] % 2**32, (f[0] * r[1] + f[1]) % 2**32],
            part.reshape(-1, 2).tolist(),
        )
        assert target[block].tolist() == expected


def test_a_whole_reduction_returns_its_value():
    values = random(1000, 3) - 2
    assert MODULE.total(values) == pytest.approx(values.sum(dtype=float), 1e-6)
    assert MODULE.last(values) == values[-1, -1]
    assert MODULE.total(values[0, 0, ...]) == MODULE.total(values[:1, 0]) == values[0, 0]
    assert (MODULE.highest(values) == values.max(0)).all()
    assert MODULE.modular(7, np.arange(100, dtype=np.int32)) == 4950 % 7
    assert MODULE.modular(v=np.arange(100, dtype=np.int32), n=11) == 0


def test_a_sum_has_the_same_bits_on_any_number_of_threads():
    values, sums = random(1_000_003) - 0.5, set()
    try:
        for threads in (1, 2, 5):
            softgl.set_threads(threads)
            sums.add(MODULE.total(values))
    finally:
        softgl.set_threads(None)
    (total,) = sums
    assert total == pytest.approx(values.sum(dtype=float), abs=1e-3)


def test_empty_arrays():
    MODULE.saxpy(2, *empty(3, 0, 4))
    MODULE.total(empty(0, 5), empty(0, 1))
    assert (MODULE.total(empty(0)), MODULE.product(empty(0))) == (0, 1)
    assert MODULE.highest(empty(0, 3)).tolist() == [-np.inf] * 3
    assert MODULE.total(empty(2, 0), empty(2, 1)).tolist() == [[0], [0]]
    result = empty(3)
    MODULE.gather1(random(3), empty(0), result)
    assert result.tolist() == [0, 0, 0]


def test_threads_may_share_a_kernel():
    arrays = [random(20_000) + n for n in range(8)] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(MODULE.total, arrays)) == [MODULE.total(each) for each in arrays]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_small_launch_that_takes_long_runs_once_to_its_end(in_place):
    turns, values = 30_000_000, np.full(3, 5, np.uint32)
    result = values if in_place else np.zeros_like(values)
    MODULE.spin(turns, values, result)
    assert (result == (11 * pow(3, turns, 2**33) - 1) // 2 % 2**32).all()


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_a_kernel_that_never_ends():
    values, result = np.ones((2, 5), np.uint32)
    MODULE.spin(2, values, result)
    threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        MODULE.spin(0, values, result)
    MODULE.spin(1, values, result)
    assert (result == 4).all()


X = random(6, 4)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda r: MODULE.saxpy(2, X, r), TypeError, r"saxpy\(a, x, y, r\) is missing 'r'"),
        (lambda r: MODULE.saxpy(2, X, X, r, r), TypeError, "takes 4 arguments, not 5"),
        (lambda r: MODULE.saxpy(2, X, X, r=r, x=X), TypeError, "repeated argument 'x'"),
        (lambda r: MODULE.saxpy(2, X, X.astype(float), r), TypeError, "'y' .* not float64"),
        (lambda r: MODULE.saxpy(2, X.astype(">f4"), X, r), TypeError, "'x' must have dtype"),
        (lambda r: MODULE.saxpy(2, X.tolist(), X, r), TypeError, "'x' must be a numpy array"),
        (lambda r: MODULE.saxpy(2, X[:, :3], X, r), ValueError, r"'x' .* \(\.\.\., 4\)"),
        (lambda r: MODULE.saxpy(2, X, X[:4], r), ValueError, "'y' .* must divide"),
        (lambda r: MODULE.saxpy(2, X, X[:0], r), ValueError, "'y' .* must divide"),
        (lambda r: MODULE.saxpy(2, X[None], X, r), ValueError, "'x' .* as many axes"),
        (lambda r: MODULE.saxpy("2", X, X, r), TypeError, "'a' must be a number"),
        (lambda r: MODULE.saxpy(None, X, X, r), TypeError, "'a' must be a number"),
        (lambda r: MODULE.saxpy(X, X, X, r), ValueError, "'a' must be a number"),
        (lambda r: MODULE.modular(2.5, X.view("i")), ValueError, "'n' takes whole numbers"),
        (lambda r: MODULE.modular(2**31, X.view("i")), ValueError, "'n' takes whole numbers"),
        (lambda r: MODULE.both(X, X, r, X[:3].copy()), ValueError, "'gap' .* one shape"),
        (lambda r: MODULE.both(X, X, r, r), ValueError, "'gap' shares memory with .* 'sum'"),
        (lambda r: MODULE.both(X, X, r, np.broadcast_to(X, (6, 4))), ValueError, "'gap' is a read"),
        (lambda r: MODULE.gather1(X, r[0], r), ValueError, "'r' shares .* gather array 'g'"),
        (lambda r: MODULE.gather1(X, X, r), ValueError, r"'g' is declared \[\]"),
        (lambda r: MODULE.sized(X, r), ValueError, r"'g' is declared \[2\]\[3\]"),
        (lambda r: MODULE.copy1(X, r[None, None, None]), ValueError, "'r' has 5 axes"),
        (lambda r: MODULE.copy4(brook.iter(0, 1, 6), r), TypeError, "'a' cannot be an iterator"),
        (lambda r: MODULE.copy1(X, brook.iter(0, 1, 6)), TypeError, "'r' must be a numpy array"),
        (lambda r: MODULE.width(np.zeros(6, [("low", "f")]), r[:, 0]), TypeError, "'s' must have"),
        (lambda r: MODULE.total(X, r[:4]), ValueError, "'sum' .* divides the input's"),
        (lambda r: MODULE.total(X, r[:, 0]), ValueError, "'sum' .* as many axes"),
        (lambda r: MODULE.total(), TypeError, "missing 'v'"),
        (lambda r: MODULE.hull(empty(0, 2)), ValueError, "'s' is empty"),
        (lambda r: brook.iter(0, 1, (2, 2)), ValueError, "need 2 components"),
        (lambda r: MODULE.saxby, AttributeError, "did you mean 'saxpy'"),
    ],
)  # fmt: skip
def test_bad_input_is_named_and_nothing_is_written(call, error, message):
    result = np.zeros_like(X)
    with pytest.raises(error, match=message):
        call(result)
    assert not result.any()
