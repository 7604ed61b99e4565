"""Kernels with awkward indices, branches and layouts. Each function is named after its file in kernels/varied."""

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from numpy.lib.stride_tricks import sliding_window_view
from workload import Array, Launch, integers, uniform


def blur() -> Launch:
    side = 2048
    pixels, weights = integers(side, side, high=256, dtype=np.uint8), np.array([1, 4, 6, 4, 1], i32)

    def expected() -> Array:
        rows = sliding_window_view(np.pad(pixels, 2, "edge").astype(i32), 5, 1) @ weights
        return (sliding_window_view(rows, 5, 0) @ weights >> 8).astype(np.uint8)

    return Launch([pixels, weights, i32(side), i32(side)], (side, side), (16, 16), expected)


def luma() -> Launch:
    rgb = integers(1 << 23, 3, high=256, dtype=np.uint8)
    return Launch([rgb], (len(rgb),), None, lambda: (rgb @ np.array([77, 150, 29], i32) >> 8).astype(np.uint8))


def kmeans() -> Launch:
    n, k, dims = 200_000, 32, 16
    points, centres = uniform(dims, n), uniform(k, dims, seed=1)

    def expected() -> Array:
        return np.asarray(((centres**2).sum(1, keepdims=True) - 2 * centres @ points).argmin(0).astype(i32))

    return Launch([points, centres, i32(n), i32(k), i32(dims)], (n + 192,), (256,), expected, outliers=0.001)


def bitonic() -> Launch:
    keys = integers(2048, 256, high=1 << 30)
    return Launch([keys], (keys.size,), (256,), lambda: np.sort(keys, 1))


def monte_carlo() -> Launch:
    n, draws = 1 << 16, 256

    def expected() -> Array:
        state, hits = np.arange(n, dtype=np.uint64), np.zeros(n, i32)
        for _ in range(draws):
            square = np.zeros(n)
            for _ in range(2):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                square += ((state >> np.uint64(40)) / 2**24) ** 2
            hits += square < 1
        return hits

    return Launch([i32(draws)], (n,), (64,), expected, outliers=0.001)


def gemv() -> Launch:
    n = 3000
    a, x = uniform(4096, n), uniform(n, seed=1)
    return Launch([a, x, i32(n)], (4096,), (64,), lambda: a @ x)


def softmax() -> Launch:
    x = uniform(4096, 1000, high=8)
    return Launch([x, i32(1000)], (4096 * 64,), (64,), lambda: np.exp(x) / np.exp(x).sum(1, keepdims=True))


def butterfly() -> Launch:
    n, span = 1 << 21, 1024
    x = uniform(2 * n, 2)

    def expected() -> Array:
        a, b = x.view(np.complex64).reshape(2, -1, span)
        b = b * np.exp(-1j * np.pi * np.arange(span) / span).astype(np.complex64)
        return np.stack([a + b, a - b], 1).view(f32)

    return Launch([x, i32(span)], (n,), None, expected)


def flat_index() -> Launch:
    w, h, pitch = 1000, 4096, 1024
    x, bias = uniform(h, pitch, low=-1), uniform(w, seed=1)
    return Launch([x, bias, i32(w), i32(pitch)], (w * h,), None, lambda: np.maximum(x[:, :w] + bias, 0))


def median() -> Launch:
    n = 1 << 19
    x = uniform(n + 8)
    return Launch([x], (n,), None, lambda: np.median(sliding_window_view(x, 9), 1))


def raycast() -> Launch:
    side = 768
    spheres = (uniform(64, 4) * [8, 8, 8, 0.8] + [-4, -4, 8, 0.2]).astype(f32)

    def expected() -> Array:
        y, x = np.mgrid[:side, :side] - side // 2
        rays = np.stack([x, y, np.full_like(x, side)], -1) / np.sqrt(x * x + y * y + side * side)[..., None]
        nearest = np.full((side, side), 100.0)
        for sphere in spheres.astype(float):
            along = rays @ sphere[:3]
            inside = sphere[3] ** 2 - sphere[:3] @ sphere[:3] + along**2
            nearest = np.where(inside < 0, nearest, np.minimum(nearest, along - np.sqrt(abs(inside))))
        return nearest.astype(f32)

    return Launch([spheres, i32(len(spheres)), i32(side)], (side, side), (8, 8), expected, outliers=0.001)


def search() -> Launch:
    ordered, keys = np.sort(integers(1 << 16, high=1 << 30)), integers(1 << 19, high=1 << 30, seed=1)
    return Launch(
        [ordered, keys, i32(len(ordered))], keys.shape, None, lambda: np.searchsorted(ordered, keys).astype(i32)
    )


def gemm_blocked() -> Launch:
    n = 768
    a, b = uniform(n, n), uniform(n, n, seed=1)
    return Launch([a, b, i32(n)], (n // 4, n // 4), (16, 16), lambda: a @ b)


def collatz() -> Launch:
    def expected() -> Array:
        n, steps = np.arange(1, 100_001, dtype=np.uint32), np.zeros(100_000, i32)
        while (going := n != 1).any():
            steps += going
            n = np.where(going, np.where(n & 1, 3 * n + 1, n // 2), n)
        return np.tile(steps, 2)

    return Launch([], (200_000,), None, expected)


def particles() -> Launch:
    x, dt = uniform(1 << 20, 6, low=-1), f32(0.01)

    def expected() -> Array:
        out = x.copy()
        out[:, 5] -= f32(9.8) * dt
        out[:, :3] += out[:, 3:] * dt
        out[out[:, 2] < 0, 2::3] *= -1
        return out

    return Launch([x, dt], (len(x),), None, expected, outliers=0.0001)


def sparse_store() -> Launch:
    x, gate = uniform(1 << 21, low=-3, high=3), uniform(1 << 21, seed=1)
    return Launch([x, gate], x.shape, None, lambda: np.where(gate > 0.5, np.tanh(x) * gate**1.5, 0).astype(f32))
