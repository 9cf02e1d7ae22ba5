"""What `benchmarks.compute` times: each job in softgl, in vectorised numpy, and as a numba loop.

Each function takes a number of elements. All three versions compute in float32 and fill `result`.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from numba import prange

from demos.compute import raytracer, reduction
from softgl.compute import blas, brook, cuda

f4 = np.float32
parallel = numba.njit(parallel=True, cache=True, error_model="numpy")
inline = numba.njit(inline="always", error_model="numpy")


class Work(NamedTuple):
    result: np.ndarray
    ours: dict[str, Callable]
    numpy: Callable
    numba: Callable | None = None


CUDA = cuda.compile(Path(__file__).with_name("kernels.cu"))
BROOK = brook.compile("""
kernel void saxpy(float a, float4 x<>, float4 y<>, out float4 r<>) { r = a * x + y; }
reduce void total(float v<>, reduce float sum<>) { sum += v; }

float cnd(float d) {
    float k = 1 / (1 + 0.2316419 * abs(d));
    float tail = 0.39894228 * exp(-0.5 * d * d) * k * (0.31938153 + k * (-0.356563782
        + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    return d > 0 ? 1 - tail : tail;
}
kernel void black_scholes(float spot<>, float strike<>, float years<>, float rate, float vol,
                          out float call<>, out float put<>) {
    float spread = vol * sqrt(years), paid = strike * exp(-rate * years);
    float d1 = (log(spot / strike) + (rate + 0.5 * vol * vol) * years) / spread;
    call = spot * cnd(d1) - paid * cnd(d1 - spread);
    put = call - spot + paid;
}

kernel void mandelbrot(float2 c<>, int limit, out float turns<>) {
    float2 z = 0;
    int i = 0;
    for (; i < limit && dot(z, z) <= 4; i++)
        z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    turns = i;
}

kernel void attract(float4 body<>, float4 bodies[], int count, out float3 pull<>) {
    pull = 0;
    for (int j = 0; j < count; j++) {
        float3 d = bodies[j].xyz - body.xyz;
        float inverse = rsqrt(dot(d, d) + 0.01);
        pull += d * (bodies[j].w * inverse * inverse * inverse);
    }
}
""")


def _random(*shape):
    return np.random.default_rng(1).random(shape, f4)


def _launch(kernel, count, *arguments):
    return kernel[-(-count // 128), 128](count, *arguments)


def saxpy(size):
    (x, y), result = _random(2, size // 4, 4), np.empty((size // 4, 4), f4)
    return Work(
        result,
        {
            "Brook": lambda: BROOK.saxpy(2.0, x, y, result),
            "CUDA": lambda: _launch(CUDA.saxpy, size, 2.0, x, y, result),
        },
        lambda: np.add(np.multiply(x, 2, out=result), y, out=result),
    )


def total(size):
    values, result = _random(size), np.empty(1, f4)
    return Work(
        result,
        {
            "Brook": lambda: BROOK.total(values, result),
            "CUDA": lambda: result.fill(reduction.total(values)),
        },
        lambda: values.sum(out=result, keepdims=True),
    )


def sgemv(size):
    side = math.isqrt(size)
    a, x, result = _random(side, side), _random(side), np.empty(side, f4)
    return Work(
        result, {"blas": lambda: blas.sgemv(1, a, x, 0, result)}, lambda: np.dot(a, x, out=result)
    )


def sgemm(size):
    """An element is one of the product's. numpy calls OpenBLAS."""
    side = math.isqrt(size)
    (a, b), result = _random(2, side, side), np.empty((side, side), f4)
    return Work(
        result, {"blas": lambda: blas.sgemm(1, a, b, 0, result)}, lambda: np.dot(a, b, out=result)
    )


@inline
def _cnd(d):
    k = f4(1) / (f4(1) + f4(0.2316419) * abs(d))
    series = f4(1.781477937) + k * (f4(-1.821255978) + k * f4(1.330274429))
    series = k * (f4(0.31938153) + k * (f4(-0.356563782) + k * series))
    tail = f4(0.39894228) * math.exp(f4(-0.5) * d * d) * series
    return f4(1) - tail if d > 0 else tail


@parallel
def _black_scholes(spot, strike, years, rate, vol, call, put):
    for i in prange(len(spot)):
        spread, paid = vol * math.sqrt(years[i]), strike[i] * math.exp(-rate * years[i])
        d1 = (math.log(spot[i] / strike[i]) + (rate + f4(0.5) * vol * vol) * years[i]) / spread
        call[i] = spot[i] * _cnd(d1) - paid * _cnd(d1 - spread)
        put[i] = call[i] - spot[i] + paid


def black_scholes(size):
    spot, strike, years = _random(3, size) * f4([[25], [99], [9.75]]) + f4([[5], [1], [0.25]])
    result = np.empty((2, size), f4)
    arguments = spot, strike, years, f4(0.02), f4(0.3), *result

    def cnd(d):
        k = 1 / (1 + 0.2316419 * abs(d))
        series = 1.781477937 + k * (-1.821255978 + k * 1.330274429)
        tail = (
            0.39894228 * np.exp(-0.5 * d * d) * k * (0.31938153 + k * (-0.356563782 + k * series))
        )
        return np.where(d > 0, 1 - tail, tail)

    def vectorised():
        spread, paid = 0.3 * np.sqrt(years), strike * np.exp(-0.02 * years)
        d1 = (np.log(spot / strike) + (0.02 + 0.5 * 0.3**2) * years) / spread
        result[0] = spot * cnd(d1) - paid * cnd(d1 - spread)
        result[1] = result[0] - spot + paid

    ours = {"Brook": lambda: BROOK.black_scholes(*arguments)}
    ours["CUDA"] = lambda: _launch(CUDA.black_scholes, size, *arguments)
    return Work(result, ours, vectorised, lambda: _black_scholes(*arguments))


@parallel
def _mandelbrot(points, limit, turns):
    for n in prange(len(points)):
        x = y = f4(0)
        i = 0
        while i < limit and x * x + y * y <= 4:
            x, y = x * x - y * y + points[n, 0], f4(2) * x * y + points[n, 1]
            i += 1
        turns[n] = i


def mandelbrot(size, limit=64):
    side = math.isqrt(size)
    y, x = np.mgrid[-1.25 : 1.25 : side * 1j, -2 : 0.5 : side * 1j]
    points, result = np.stack([x, y], -1, dtype=f4).reshape(-1, 2), np.empty(side * side, f4)

    def vectorised():  # which drops the points that have escaped
        c = points.view(np.complex64).ravel()
        z, alive = np.zeros_like(c), np.arange(len(c))
        result[:] = limit
        for i in range(1, limit):
            z = z * z + c
            inside = z.real * z.real + z.imag * z.imag <= 4
            result[alive[~inside]] = i
            z, c, alive = z[inside], c[inside], alive[inside]

    ours = {"Brook": lambda: BROOK.mandelbrot(points, limit, result)}
    ours["CUDA"] = lambda: _launch(CUDA.mandelbrot, len(points), points, limit, result)
    return Work(result, ours, vectorised, lambda: _mandelbrot(points, limit, result))


@parallel
def _attract(bodies, pull):
    for i in prange(len(bodies)):
        ax = ay = az = f4(0)
        x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
        for j in range(len(bodies)):
            dx, dy, dz = bodies[j, 0] - x, bodies[j, 1] - y, bodies[j, 2] - z
            inverse = f4(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f4(0.01))
            scale = bodies[j, 3] * inverse * inverse * inverse
            ax, ay, az = ax + dx * scale, ay + dy * scale, az + dz * scale
        pull[i, 0], pull[i, 1], pull[i, 2] = ax, ay, az


def n_body(size):
    """An element is a pair of bodies."""
    count = math.isqrt(size)
    bodies, result = _random(count, 4), np.empty((count, 3), f4)

    def vectorised():
        *place, mass = bodies.T.copy()
        offsets = [axis - axis[:, None] for axis in place]
        inverse = 1 / np.sqrt(sum(d * d for d in offsets) + 0.01)
        scale = mass * inverse * inverse * inverse
        result.T[:] = [np.einsum("ij,ij->i", d, scale) for d in offsets]

    ours = {"Brook": lambda: BROOK.attract(bodies, bodies, count, result)}
    ours["CUDA"] = lambda: _launch(CUDA.attract, count, bodies, result)
    return Work(result, ours, vectorised, lambda: _attract(bodies, result))


_FAR, _NEAR, _SUN = f4(1e9), f4(1e-2), (f4(0.48), f4(0.8), f4(0.36))
_HORIZON, _ZENITH = f4([0.9, 0.9, 1]), f4([0.2, 0.4, 0.9])


@inline
def _nearest(spheres, x, y, z, dx, dy, dz):
    best, which = _FAR, 0
    for i in range(len(spheres)):
        cx, cy, cz = spheres[i, 0] - x, spheres[i, 1] - y, spheres[i, 2] - z
        along = cx * dx + cy * dy + cz * dz
        inside = along * along - (cx * cx + cy * cy + cz * cz) + spheres[i, 3] * spheres[i, 3]
        if inside > 0:
            t = along - math.sqrt(inside)
            if _NEAR < t < best:
                best, which = t, i
    return best, which


@inline
def _unit(x, y, z):
    scale = f4(1) / math.sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale


@parallel
def _trace(spheres, pixels):
    side = len(pixels)
    for row in prange(side):
        for column in range(side):
            x, y, z, weight = f4(0), f4(1), f4(4), f4(1)
            dx, dy, dz = _unit(f4(2 * column / side - 1), f4(1 - 2 * row / side), f4(-1.5))
            for c in range(3):
                pixels[row, column, c] = 0
            for _ in range(3):
                t, i = _nearest(spheres, x, y, z, dx, dy, dz)
                if t == _FAR:
                    for c in range(3):
                        sky = _HORIZON[c] + (_ZENITH[c] - _HORIZON[c]) * max(dy, f4(0))
                        pixels[row, column, c] += weight * sky
                    break
                x, y, z = x + t * dx, y + t * dy, z + t * dz
                nx, ny, nz = _unit(x - spheres[i, 0], y - spheres[i, 1], z - spheres[i, 2])
                light = max(nx * _SUN[0] + ny * _SUN[1] + nz * _SUN[2], f4(0))
                if _nearest(spheres, x, y, z, _SUN[0], _SUN[1], _SUN[2])[0] != _FAR:
                    light = f4(0)
                shade = weight * (f4(1) - spheres[i, 7]) * (f4(0.15) + f4(0.85) * light)
                for c in range(3):
                    pixels[row, column, c] += shade * spheres[i, 4 + c]
                weight *= spheres[i, 7]
                twice = f4(2) * (dx * nx + dy * ny + dz * nz)
                dx, dy, dz = dx - twice * nx, dy - twice * ny, dz - twice * nz


def _trace_with_numpy(spheres, pixels):
    """Vectors are columns, and rays that have reached the sky are dropped."""

    def dot(a, b):
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]

    def nearest(origin, direction):
        best, which = np.full(origin.shape[1], _FAR), np.zeros(origin.shape[1], int)
        for i, sphere in enumerate(spheres):
            to_center = sphere[:3, None] - origin
            along = dot(to_center, direction)
            inside = along * along - dot(to_center, to_center) + sphere[3] ** 2
            t = along - np.sqrt(np.maximum(inside, 0))
            closer = (inside > 0) & (t > _NEAR) & (t < best)
            best[closer], which[closer] = t[closer], i
        return best, which

    steps = np.linspace(-1, 1, len(pixels), endpoint=False, dtype=f4)
    direction = np.stack(np.broadcast_arrays(steps, -steps[:, None], f4(-1.5))).reshape(3, -1)
    direction /= np.sqrt(dot(direction, direction))
    origin = np.broadcast_to(f4([[0], [1], [4]]), direction.shape)
    colors, rays = pixels.reshape(-1, 3), np.arange(direction.shape[1])
    colors[:], weight = 0, np.ones(len(rays), f4)
    for _ in range(3):
        t, which = nearest(origin, direction)
        hit = t != _FAR
        sky = _HORIZON + (_ZENITH - _HORIZON) * np.maximum(direction[1, ~hit, None], 0)
        colors[rays[~hit]] += weight[~hit, None] * sky
        rays, weight, direction = rays[hit], weight[hit], direction.compress(hit, 1)
        origin, sphere = origin.compress(hit, 1) + t[hit] * direction, spheres.T.take(which[hit], 1)
        normal = origin - sphere[:3]
        normal /= np.sqrt(dot(normal, normal))
        light = np.maximum(dot(normal, _SUN), 0) * (nearest(origin, _SUN)[0] == _FAR)
        colors[rays] += (weight * (1 - sphere[7]) * (0.15 + 0.85 * light) * sphere[4:7]).T
        weight, direction = weight * sphere[7], direction - 2 * dot(direction, normal) * normal


def ray_tracer(size):
    side = math.isqrt(size)
    spheres, result = raytracer.SPHERES.view(f4).reshape(-1, 8), np.empty((side, side, 3), f4)
    return Work(
        result,
        {"Brook": lambda: raytracer.render(result)},
        lambda: _trace_with_numpy(spheres, result),
        lambda: _trace(spheres, result),
    )


WORKLOADS = {
    "SAXPY": saxpy,
    "sum": total,
    "SGEMV": sgemv,
    "SGEMM": sgemm,
    "Black-Scholes": black_scholes,
    "Mandelbrot": mandelbrot,
    "n-body": n_body,
    "ray tracer": ray_tracer,
}
