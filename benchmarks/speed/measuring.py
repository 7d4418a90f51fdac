"""Clocks, memory and the rows of the table."""

import contextlib
import io
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

_T = TypeVar("_T")
# The high-water mark in /proc starts afresh with each program, unlike getrusage's.
_COMMAND = """
import sys
from posewright.__main__ import main
code = main()
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1], file=sys.stderr)
sys.exit(code)
"""


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        return (
            f"| {self.what} | {self.measured} | {self.target} | {self.target and ('met' if self.met else 'MISSED')} |"
        )


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def each(action: Callable[[_T], object], inputs: Iterable[_T]) -> list[float]:
    return [timed(lambda item=item: action(item)) for item in inputs]


def typical(action: Callable[[_T], object], inputs: Iterable[_T]) -> float:
    return statistics.median(each(action, inputs))


def scaling(what: str, small: float, large: float) -> Figure:
    """For an input and one ten times its size. Linear work gives 10 give or take the clock's noise."""
    return Figure(what, f"{shown(small)}, {shown(large)}: {large / small:.1f} times", "at most 10", large <= 10 * small)


def python(*arguments: object) -> str:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stderr


def posewright(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of the command, as a process of its own."""
    start = time.perf_counter()
    peak = int(python("-c", _COMMAND, *arguments).split()[-1])
    return time.perf_counter() - start, peak / 1024


def megabytes(pid: int | None, field: str = "VmRSS") -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


@contextlib.contextmanager
def quietly() -> Iterator[io.StringIO]:
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        yield said
