"""The kinds of kernel that most programs have. Each function is named after its file in kernels/common."""

import math

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from workload import Array, Image, Launch, Local, integers, uniform


def saxpy(n: int = 1 << 24) -> Launch:
    x, y = uniform(n), uniform(n, seed=1)
    return Launch([x, y, f32(3), i32(n)], (n,), None, lambda: 3 * x + y)


def gemm_naive(n: int = 528) -> Launch:
    a, b = uniform(n, n), uniform(n, n, seed=1)
    return Launch([a, b, i32(n)], (n, n), (16, 16), lambda: a @ b)


def gemm_tiled(n: int = 528) -> Launch:
    return gemm_naive(n)


def reduce_tree(groups: int = 1 << 14) -> Launch:
    x = uniform(groups, 256)
    return Launch([x, Local(1024)], (x.size,), (256,), lambda: x.sum(1))


def scan_block() -> Launch:
    x = integers(1 << 13, 256, high=100)
    return Launch([x, Local(1024)], (x.size,), (256,), lambda: x.cumsum(1, dtype=i32))


def nbody() -> Launch:
    n = 4096
    body = uniform(n, 4)

    def expected() -> Array:
        out = np.zeros((n, 4), f32)
        for i in range(n):
            d = body[:, :3] - body[i, :3]
            out[i, :3] = (body[:, 3] * ((d * d).sum(1) + 0.01) ** -1.5) @ d
        return out

    return Launch([body, i32(n)], (n,), (64,), expected)


def mandelbrot(side: int = 768) -> Launch:
    limit = 256

    def expected() -> Array:
        axis = f32(3) * np.arange(side, dtype=f32) / f32(side)
        c = ((axis - 2)[None, :] + 1j * (axis - 1.5)[:, None]).astype(np.complex64).ravel()
        z, live, steps = np.zeros_like(c), np.arange(c.size), np.zeros(c.size, i32)
        for _ in range(limit):
            z = z * z + c[live]
            steps[live] += 1
            inside = z.real**2 + z.imag**2 <= 4
            z, live = z[inside], live[inside]
        return steps

    return Launch([i32(side), i32(limit)], (side, side), (16, 4), expected, outliers=0.01)


def black_scholes(n: int = 1 << 21) -> Launch:
    rate, vol = 0.02, 0.3
    spot, strike = uniform(n, low=5, high=30), uniform(n, low=1, high=100, seed=1)
    years = uniform(n, low=0.25, high=10, seed=2)

    def expected() -> Array:
        spread = vol * np.sqrt(years)
        d = (np.log(spot / strike) + (rate + vol * vol / 2) * years) / spread
        normal_cdf = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2, [f32])
        return np.asarray(spot * normal_cdf(d) - strike * np.exp(-rate * years) * normal_cdf(d - spread))

    return Launch([spot, strike, years, f32(rate), f32(vol)], (n,), None, expected)


def stencil() -> Launch:
    w, h = 2000, 1600
    g = uniform(h, w)

    def expected() -> Array:
        out = g.copy()
        out[1:-1, 1:-1] = 0.2 * (g[1:-1, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:] + g[:-2, 1:-1] + g[2:, 1:-1])
        return out

    return Launch([g, i32(w), i32(h)], (w, h), None, expected)


def histogram() -> Launch:
    x = integers(512, 16384, high=256, dtype=np.uint8)

    def counts() -> Array:
        return np.array([np.bincount(row, minlength=256) for row in x], np.uint32)

    return Launch([x, i32(16384)], (512 * 256,), (256,), counts)


def spmv() -> Launch:
    n = 1 << 18
    start = np.concatenate([[0], integers(n, high=32).cumsum()]).astype(i32)
    column, value, x = integers(start[-1], high=n), uniform(start[-1]), uniform(n, seed=1)

    def product() -> Array:
        return np.bincount(np.repeat(np.arange(n), np.diff(start)), value * x[column], n).astype(f32)

    return Launch([start, column, value, x], (n,), (128,), product)


def chacha() -> Launch:
    n = 1 << 19
    key = integers(16, high=1 << 32, dtype=np.uint32)

    def expected() -> Array:
        s = np.repeat(key[:, None], n, 1)
        s[12] = np.arange(n)
        columns = [(i, i + 4, i + 8, i + 12) for i in range(4)]
        diagonals = [(i, (i + 1) % 4 + 4, (i + 2) % 4 + 8, (i + 3) % 4 + 12) for i in range(4)]
        for a, b, c, d in (columns + diagonals) * 10:
            for p, q, r, by in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
                s[p] += s[q]
                mixed = s[r] ^ s[p]
                s[r] = mixed << by | mixed >> 32 - by
        return np.asarray(np.bitwise_xor.reduce(s))

    return Launch([key], (n,), (256,), expected)


def transpose(n: int = 2000) -> Launch:
    x = uniform(n, n)
    return Launch([x, i32(n)], (n, n), (16, 16), lambda: x.T)


def image_halve() -> Launch:
    side = 1024
    pixels = integers(2 * side, 2 * side, 4, high=256, dtype=np.uint8)

    def means() -> Array:
        return np.asarray(pixels.reshape(side, 2, side, 2, 4).mean((1, 3), dtype=f32) / 255)

    return Launch([Image(pixels)], (side, side), (16, 16), means, tolerance=5e-3)


def fma_float8() -> Launch:
    x, rounds = uniform(1 << 15, 8, high=0.9), 512
    return Launch([x, i32(rounds)], (len(x),), (64,), lambda: 1.875 / (1 - x))


def haversine() -> Launch:
    n = 1 << 19
    a, b = (uniform(n, 2, low=-1.2, high=1.2, dtype=np.float64, seed=s) for s in (0, 1))

    def expected() -> Array:
        s = np.sin((b - a) / 2) ** 2
        return np.asarray(12742 * np.arcsin(np.sqrt(s[:, 0] + np.cos(a[:, 0]) * np.cos(b[:, 0]) * s[:, 1])))

    return Launch([a, b], (n,), None, expected, tolerance=1e-12)
