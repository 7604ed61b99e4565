#!/usr/bin/env python3
"""Fits the maths library's polynomials and writes cl/math/polynomials.cl. It needs mpmath.

Each fit minimises the greatest weighted error by Remez's exchange on a grid. Coefficients are rounded to their type
one at a time, lowest first, and the rest are fitted again to make up for it.
"""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mpmath import (
    asin,
    atan,
    atanh,
    cbrt,
    cos,
    erf,
    erfc,
    exp,
    expm1,
    log,
    loggamma,
    lu_solve,
    mp,
    mpf,
    pi,
    sin,
    sinh,
    sqrt,
    tan,
    workprec,
)

mp.prec = 200
GRID_POINTS = 300
SIGNIFICANT_BITS = {"float": 24, "double": 53}

Curve = Callable[[mpf], mpf]


@dataclass
class Fit:
    name: str
    meaning: str
    curve: Curve
    # What an error of 1 in the polynomial does, relatively, to the result that is made from it.
    weight: Curve
    interval: tuple[float, float]
    # How many coefficients each type gets.
    terms: dict[str, int]
    # The first coefficient, where it must be exact.
    constant: int | None = None


@dataclass
class Sample:
    x: mpf
    target: mpf
    weight: mpf


def minimax(samples: list[Sample], powers: range) -> list[mpf]:
    count = len(powers) + 1
    reference = [samples[(2 * i + 1) * len(samples) // (2 * count)] for i in range(count)]
    for _ in range(12):
        rows = [[s.x**k for k in powers] + [(-1) ** i / s.weight] for i, s in enumerate(reference)]
        *coefficients, level = lu_solve(rows, [s.target for s in reference])
        errors = [((s.target - mp.polyval(coefficients[::-1], s.x) * s.x ** powers[0]) * s.weight, s) for s in samples]
        peaks = [max(run, key=lambda e: abs(e[0])) for _, run in groupby(errors, key=lambda e: e[0] > 0)]
        if len(peaks) < count or max(abs(error) for error, _ in peaks) < 1.01 * abs(level):
            break
        while len(peaks) > count:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        reference = [s for _, s in peaks]
    return coefficients


def solve(fit: Fit, type_name: str) -> tuple[list[mpf], mpf]:
    low, high = map(mpf, fit.interval)
    grid = [low + (high - low) * (1 - cos(pi * (i + 0.5) / GRID_POINTS)) / 2 for i in range(GRID_POINTS)]
    samples = [Sample(x, fit.curve(x), abs(fit.weight(x))) for x in grid]
    terms = fit.terms[type_name]
    coefficients = []
    pending = [] if fit.constant is None else [mpf(fit.constant)]
    for power in range(terms):
        # The exchange needs powers that have no common root inside the interval, so a fit around zero is made once.
        if not pending or (power > 0 and low * high >= 0):
            pending = minimax(samples, range(power, terms))
        with workprec(SIGNIFICANT_BITS[type_name]):
            coefficients.append(+pending.pop(0))
        samples = [Sample(s.x, s.target - coefficients[-1] * s.x**power, s.weight) for s in samples]
    return coefficients, max(abs(s.target * s.weight) for s in samples)


def literal(value: mpf, type_name: str) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if type_name == 'float' else ''}"


def function(fit: Fit, type_name: str) -> str:
    coefficients, error = solve(fit, type_name)
    low, high = fit.interval
    comment = f"// {fit.meaning}, for x in [{low:.4g}, {high:.4g}]. Error 2^{float(log(error, 2)):.1f}."
    listed = ", ".join(literal(c, type_name) for c in coefficients)
    body = textwrap.fill(
        f"return HORNER_{len(coefficients)}(x, {listed});",
        120,
        initial_indent=" " * 4,
        subsequent_indent=" " * 8,
        break_on_hyphens=False,
    )
    return f"{comment}\nstatic {type_name} {fit.name}({type_name} x) {{\n{body}\n}}\n"


def odd_tail(name: str, text: str, odd: Curve, limit: float, terms: dict[str, int], slope: int = 1) -> Fit:
    """P in odd(r) = slope r + r^3 P(r^2), for r up to the limit."""
    return Fit(
        name,
        f"({text} - {'' if slope == 1 else slope}r) / r^3 with x = r^2",
        lambda x: (odd(sqrt(x)) - slope * sqrt(x)) / x**1.5,
        lambda x: x**1.5 / odd(sqrt(x)),
        (0, limit**2),
        terms,
    )


def power_quotient(name: str, text: str, base: mpf, interval: tuple[float, float], terms: dict[str, int]) -> Fit:
    """P in base^x = 1 + x P(x)."""
    return Fit(name, f"({text}^x - 1) / x", lambda x: (base**x - 1) / x, lambda x: x / base**x, interval, terms)


def scaled_erfc(limit: float, terms: dict[str, int]) -> Fit:
    def curve(x: mpf) -> mpf:
        a = 2 * x / (1 - x)
        return erfc(a) * exp(a * a) * (a + 2)

    return Fit(
        "scaled_erfc",
        "erfc(a) e^(a^2) (a + 2) with x = a / (a + 2)",
        curve,
        lambda x: 1 / curve(x),
        (0, limit / (limit + 2)),
        terms,
        constant=2,
    )


def log2_erfc(limit: float, terms: dict[str, int]) -> Fit:
    return Fit(
        "log2_erfc",
        "log2(erfc(x + 1))",
        lambda x: log(erfc(x + 1), 2),
        lambda x: erfc(x + 1) * log(2),
        (0, limit - 1),
        terms,
    )


def log_ratio(s: mpf) -> mpf:
    return 2 * atanh(s)


def stirling_tail(x: mpf) -> mpf:
    a = 1 / sqrt(x)
    return (loggamma(a) - (a - 0.5) * log(a) + a - log(2 * pi) / 2) * a


def both(for_float: int, for_double: int) -> dict[str, int]:
    return {"float": for_float, "double": for_double}


# The trigonometric intervals are a little wide, because the multiple of pi that is taken off may be one out.
# The sine's is also chosen so that the float nearest pi / 2 gives exactly 1.
FITS = [
    power_quotient("exp_quotient", "e", exp(1), (-0.3467, 0.3467), both(5, 11)),
    power_quotient("exp2_quotient", "2", mpf(2), (-0.5, 0.5), both(5, 11)),
    power_quotient("exp10_quotient", "10", mpf(10), (-0.1506, 0.1506), both(6, 11)),
    power_quotient("coarse_exp_quotient", "e", exp(1), (-0.3467, 0.3467), {"double": 7}),
    power_quotient("native_exp2_quotient", "2", mpf(2), (0, 1), {"float": 5}),
    Fit(
        "expm1_tail",
        "(e^x - 1 - x) / x^2",
        lambda x: (expm1(x) - x) / x**2,
        lambda x: x**2 / expm1(x),
        (-0.3467, 0.3467),
        both(5, 11),
    ),
    odd_tail("log_tail", "log((1 + r) / (1 - r))", log_ratio, 0.1716, both(3, 7), slope=2),
    odd_tail("coarse_log_tail", "log((1 + r) / (1 - r))", log_ratio, 0.1716, {"double": 4}, slope=2),
    Fit(
        "fine_log_tail",
        "(log((1 + r) / (1 - r)) - 2r - 2r^3 / 3) / r^5 with x = r^2",
        lambda x: (log_ratio(sqrt(x)) / sqrt(x) - 2 - 2 * x / 3) / x**2,
        lambda x: x**2 / 2,
        (0, 0.1716**2),
        {"double": 7},
    ),
    odd_tail("sin_tail", "sin(r)", sin, 1.615, {"float": 4}),
    odd_tail("sin_tail", "sin(r)", sin, 1.571, {"double": 8}),
    odd_tail("tan_tail", "tan(r)", tan, 0.83, {"float": 6}),
    odd_tail("tan_tail", "tan(r)", tan, 0.7855, {"double": 14}),
    odd_tail("asin_tail", "asin(r)", asin, 0.5, both(5, 12)),
    odd_tail("atan_tail", "atan(r)", atan, 1, both(8, 19)),
    odd_tail("sinh_tail", "sinh(r)", sinh, 1, both(3, 7)),
    Fit(
        "cbrt_estimate", "cbrt(x + 1)", lambda x: cbrt(x + 1), lambda x: 1 / cbrt(x + 1), (-0.293, 0.4143), both(5, 11)
    ),
    Fit(
        "erf_quotient",
        "erf(r) / r with x = r^2",
        lambda x: erf(sqrt(x)) / sqrt(x),
        lambda x: sqrt(x) / erf(sqrt(x)),
        (0, 1),
        both(6, 12),
    ),
    log2_erfc(4, {"float": 6}),
    log2_erfc(6, {"double": 16}),
    scaled_erfc(10.1, {"float": 9}),
    scaled_erfc(27.3, {"double": 23}),
    Fit(
        "lgamma_quotient",
        "lgamma(2 + x) / x",
        lambda x: loggamma(2 + x) / x,
        lambda x: x / loggamma(2 + x),
        (-0.5, 0.5),
        {"double": 18},
    ),
    Fit(
        "stirling_tail",
        "(lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2) a with x = 1 / a^2",
        stirling_tail,
        lambda x: sqrt(x) / loggamma(1 / sqrt(x)),
        (0, 1 / 144),
        {"double": 5},
    ),
    Fit(
        "srgb_quotient",
        "((x + 1)^0.8 - 1) / x",
        lambda x: ((x + 1) ** mpf("0.8") - 1) / x,
        lambda x: x / (x + 1) ** mpf("0.8"),
        (-0.7, 0),
        {"float": 8},
    ),
]


def main() -> None:
    longest = max(terms for fit in FITS for terms in fit.terms.values())
    horner = ["#define HORNER_1(x, c) c"]
    horner += [
        f"#define HORNER_{n}(x, c, ...) __ir_fma(x, HORNER_{n - 1}(x, __VA_ARGS__), c)" for n in range(2, longest + 1)
    ]
    heading = (
        "// Written by polynomials.py: edit that instead. Coefficients are listed from the lowest power up.\n"
        "// Each error is the fit's share of the relative error in the result that is made from it.\n"
    )
    parts = [heading, "\n".join(horner) + "\n"] + [function(fit, name) for fit in FITS for name in fit.terms]
    (Path(__file__).parent / "cl/math/polynomials.cl").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
