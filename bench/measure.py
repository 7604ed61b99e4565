"""Times drivers side by side, each in a process of its own with an empty cache, and checks their results."""

import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from worker import serve
from workload import Launch

Row = dict[str, float]  # by driver; one that failed has no entry
Table = dict[str, Row]
TIMED = "run, ms", "cold build, ms", "cold full launch, ms"
LAUNCHES_PER_ROUND = 3


class Driver:
    def __init__(self, spec: str, scratch: Path) -> None:
        head, *settings = spec.split(",")
        self.name, icd = head.split("=", 1)
        self.scratch = scratch
        self.settings = {"OCL_ICD_VENDORS": icd, **dict(setting.split("=", 1) for setting in settings)}
        self.pipe: Connection | None = None

    def environment(self) -> dict[str, str]:
        return {"XDG_CACHE_HOME": tempfile.mkdtemp(dir=self.scratch), **self.settings}

    def stop(self) -> None:
        """The next request starts a new process."""
        if self.pipe is not None:
            self.pipe.close()
        self.pipe = None

    def ask(self, *request: object) -> Any:
        if self.pipe is None:
            spawn = multiprocessing.get_context("spawn")
            self.pipe, theirs = spawn.Pipe()
            with patch.dict(os.environ, self.environment()):
                spawn.Process(target=serve, args=(theirs,), daemon=True).start()
            theirs.close()
        try:
            self.pipe.send(request)
            answer = self.pipe.recv()
        except (EOFError, OSError):
            self.pipe, answer = None, RuntimeError("its process died")
        if isinstance(answer, Exception):
            raise answer
        return answer


def workload(file: Path, launch: Launch, drivers: list[Driver], rounds: int) -> list[Row]:
    """One row for each of TIMED. The drivers take turns, so that a slow spell of the machine's hits them all."""
    expected = np.ascontiguousarray(launch.expected())
    args = [np.zeros_like(expected), *launch.args]
    rows: list[Row] = [{}, {}, {}]
    run, build, cold = rows

    def checked_launch(driver: Driver) -> float:
        milliseconds, result = driver.ask("fresh_run")
        if not launch.is_right(result, expected):
            raise RuntimeError("wrong result")
        return float(milliseconds)

    for turn in range(rounds):
        for driver in [driver for driver in drivers if turn == 0 or driver.name in run]:
            try:
                if turn == 0:
                    sizes = launch.global_size, launch.local_size
                    build[driver.name] = driver.ask("build", file.stem, file.read_text(), args, *sizes)
                    cold[driver.name] = build[driver.name] + checked_launch(driver)
                run[driver.name] = min(run.get(driver.name, np.inf), driver.ask("run", LAUNCHES_PER_ROUND))
                if turn == rounds - 1:
                    checked_launch(driver)
            except RuntimeError as error:
                print(f"{file.stem} on {driver.name}: {error}", file=sys.stderr)
                for row in rows:
                    row.pop(driver.name, None)
    return rows


def overheads(drivers: list[Driver], scratch: Path, rounds: int) -> Table:
    program = scratch / "overhead"
    subprocess.run(["cc", "-O2", Path(__file__).with_name("overhead.c"), "-o", program, "-lOpenCL"], check=True)
    samples: dict[str, dict[str, list[float]]] = {}
    for driver in drivers * rounds:
        done = subprocess.run([program], env=os.environ | driver.environment(), stdout=subprocess.PIPE)
        if done.returncode == 0:
            for figure, value in json.loads(done.stdout).items():
                samples.setdefault(figure, {}).setdefault(driver.name, []).append(value)
    return {
        figure: {name: statistics.median(values) for name, values in row.items()} for figure, row in samples.items()
    }


def lead(row: Row, subject: str) -> float:
    """The best other driver's figure over the subject's: above 1 the subject is ahead. It is 0 without both."""
    others = [value for name, value in row.items() if name != subject]
    return min(others) / row[subject] if subject in row and others else 0.0
