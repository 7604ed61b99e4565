"""How the time and memory of a build grow with the program."""

import sys

from measure import Driver, Table

STEPS = (
    "a = a * {odd}u + (b >> {shift});",
    "b ^= p[(id + {odd}) % 64];",
    "if (a & {bit}) c += b; else b -= c;",
    "c = rotate(c, {shift}u) + a;",
    "p[64 + id] += c;",
)


def kernel(name: str, statements: int, salt: int) -> str:
    steps = (
        STEPS[n % len(STEPS)].format(odd=2 * (n + salt) + 1, shift=n % 31 + 1, bit=1 << n % 13)
        for n in range(statements)
    )
    start = f"kernel void {name}(global uint *p) {{ uint id = get_global_id(0), a = id, b = 1, c = 2;"
    return "\n".join([start, *steps, "p[64 + id] += a + b + c; }\n"])


def tables(drivers: list[Driver]) -> dict[str, Table]:
    """Each program is built, and each of its kernels launched, in a new process."""
    programs = {f"{count:,} statements": kernel("k", count, 0) for count in (10_000, 100_000)}
    programs |= {f"{count:,} kernels": "".join(kernel(f"k{n}", 50, n) for n in range(count)) for count in (200, 2000)}
    times: Table = {label: {} for label in programs}
    memory: Table = {label: {} for label in programs}
    for label, source in programs.items():
        for driver in drivers:
            driver.stop()
            try:
                times[label][driver.name], memory[label][driver.name] = driver.ask("build_and_launch_all", source)
            except RuntimeError as error:
                print(f"{label} on {driver.name}: {error}", file=sys.stderr)
    return {"growth, ms": times, "growth, MiB": memory}
