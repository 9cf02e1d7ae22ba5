"""The errors that docs/numerics.md states, on a sample of every binade."""

import numpy as np
import pytest

from softgl.lanes import from_numpy
from softgl.units import transcendentals
from softgl.units.transcendentals import cos, exp2, log2, sin

INF, NAN = np.inf, np.nan
EVERYWHERE = np.arange(0x00800000, 0x7F800000, 8191, dtype=np.uint32).view(np.float32)


def run(function, *arguments):
    return function(*(from_numpy(np.array(a, np.float32, ndmin=1)) for a in arguments)).data


def ulps(actual, exact):
    return abs(actual - exact) / 2.0 ** (np.floor(np.log2(abs(exact))) - 23)


@pytest.mark.parametrize(("ours", "exact"), [(sin, np.sin), (cos, np.cos)])
def test_sine_and_cosine(ours, exact):
    x = np.concatenate([EVERYWHERE, -EVERYWHERE])
    results = run(ours, x)
    near = abs(x) <= 8192
    assert abs(results[near] - exact(x[near].astype(float))).max() < 2.5e-7
    assert abs(results).max() == 1
    assert np.isnan(run(ours, [INF, -INF, NAN])).all()


def test_exp2():
    x = np.concatenate([EVERYWHERE[EVERYWHERE < 128], -EVERYWHERE[EVERYWHERE <= 126]])
    assert ulps(run(exp2, x), np.exp2(x.astype(float))).max() < 2.2
    assert run(exp2, [-INF, -127, -126.5, 128, INF]).tolist() == [0, 0, 0, INF, INF]
    assert np.isnan(run(exp2, NAN))


def test_log2():
    exact, inner = np.log2(EVERYWHERE.astype(float)), abs(EVERYWHERE - 1.25) <= 0.75
    results = run(log2, EVERYWHERE)
    assert abs(results - exact)[inner].max() < 2**-21
    assert ulps(results[~inner], exact[~inner]).max() <= 3
    assert run(log2, [0, -0.0, 1e-40, INF]).tolist() == [-INF, -INF, -INF, INF]
    assert np.isnan(run(log2, [-1, -INF, NAN])).all()


def test_power():
    rng = np.random.default_rng(0)
    x, y = np.float32(rng.uniform(0.01, 4, 50_000)), np.float32(rng.uniform(-8, 8, 50_000))
    assert abs(run(transcendentals.power, x, y) / x.astype(float) ** y - 1).max() < 6e-6
    cases = (0, 0, 1), (0, 0.01, 0), (0, -1, INF), (-2, 3, 0), (7, 0, 1), (1, 1e6, 1), (4, 1.5, 8)
    x, y, expected = zip(*cases, strict=True)
    assert run(transcendentals.power, x, y).tolist() == list(expected)


def test_the_obvious_points_are_exact():
    quarters = np.arange(-8, 9) * np.pi / 2
    assert (run(sin, quarters[1::2]) == np.sin(quarters[1::2]).round()).all()
    assert (run(cos, quarters[::2]) == np.cos(quarters[::2]).round()).all()
    assert run(sin, [0, 1e-20]).tolist() == [0, np.float32(1e-20)]
    whole = np.arange(-126, 128)
    assert (run(exp2, whole) == 2.0**whole).all()
    assert (run(log2, 2.0**whole) == whole).all()
