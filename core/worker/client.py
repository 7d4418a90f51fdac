"""The caller's side of the worker: it starts on demand, stays warm, and starts again after any fault."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from ..errors import PosewrightError
from ..request import Request, Result
from . import bootstrap
from .messages import MARK, Failure, decode, encode
from .pipes import Child

LIBRARIES = Path(__file__).parents[2] / "libraries"
"""Where the extension has the packages that only the worker imports, in a folder for each ABI tag of their wheels."""
START_TIMEOUT = 20.0
"""Seconds for a Python to start."""
SILENCE_TIMEOUT = 120.0
"""Seconds between two results, which has to cover loading CUDA."""
_POLL_WAIT = 0.1
"""Seconds that a blocking caller waits at a time."""


class Worker:
    """Runs one request at a time: a new one cancels a request that is still under way.

    `python` is another interpreter, with its own packages, such as one with CUDA torch.
    """

    def __init__(self, python: str = "") -> None:
        self.python = python
        self._child: Child | None = None
        self._greeted = False
        self._silence = 0.0
        self._polled = 0.0
        self._job: Job | None = None

    @property
    def pid(self) -> int | None:
        """The process, if one is running."""
        return self._child.process.pid if self._child and self._child.process.poll() is None else None

    def run(self, request: Request) -> list[Result]:
        """Block until every result is there."""
        return list(self.stream(request))

    def stream(self, request: Request) -> Iterator[Result]:
        """Block for one result at a time and keep none of them, while the worker goes on to the next."""
        return self.submit(request).drain()

    def submit(self, request: Request) -> "Job":
        """Return at once; poll the job for the results."""
        if self._job:
            self._job.cancel()
        self.start()
        assert self._child
        self._job = Job(self, request.count)
        self._silence = 0.0
        self._polled = time.monotonic()
        if request.count:
            self._child.send(encode(request))
        if self._greeted:
            self._child.flush()
        return self._job

    def start(self) -> None:
        """Start the process if none is running. Requests do so themselves; calling it earlier hides the wait."""
        if self.pid:
            return
        self.close()
        script = str(Path(__file__).with_name("bootstrap.py"))
        # Blender adds an extension's wheels to its own path alone, so our own Python is given that path.
        # Our libraries come first, whatever versions other extensions have put there.
        own = [sys.executable, "-I", script, *map(str, [*_library_folders(), *sys.path])]
        try:
            self._child = Child([self.python, "-E", script] if self.python else own)
            self._greeted = False
        except OSError as error:
            raise self._unfit(error.strerror or str(error)) from error

    def close(self) -> None:
        """End the process, and the request under way with it."""
        if self._job:
            self._job.fail("The request was cancelled.")
        if self._child:
            self._child.kill()
        self._child = self._job = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _receive(self, job: "Job", wait: float) -> None:
        try:
            for message in self._messages(wait):
                if isinstance(message, Failure):
                    job.fail(message.message)
                else:
                    job.add(message)
        except PosewrightError as error:
            job.fail(str(error))
            self.close()

    def _messages(self, wait: float) -> Iterator[Result | Failure]:
        assert self._child
        try:
            lines = self._child.lines(wait)
        except EOFError:
            if not self._greeted:
                raise self._unfit("it ended at once") from None
            raise PosewrightError("The worker process stopped unexpectedly; try again to restart it.") from None
        # A caller that was busy, or a laptop that slept, says nothing about the worker.
        before = self._polled
        self._polled = time.monotonic()
        self._silence += min(self._polled - before, 1.0)
        for line in lines:
            if line.startswith(bootstrap.GREETING):
                if objection := line.removeprefix(bootstrap.GREETING).decode():
                    raise self._unfit(objection)
                self._greeted = True
                self._silence = 0.0
            elif line.startswith(MARK):
                self._silence = 0.0
                yield decode(line)
        if not self._greeted:
            if self._silence > START_TIMEOUT:
                raise self._unfit("it does not answer")
        elif self._silence > SILENCE_TIMEOUT:
            raise PosewrightError(f"The worker process hung for {SILENCE_TIMEOUT:g} seconds; try again to restart it.")
        else:
            self._child.flush()

    def _unfit(self, reason: str) -> PosewrightError:
        return PosewrightError(f"The worker cannot run on the Python at {self.python or sys.executable}: {reason}.")


def _library_folders() -> list[Path]:
    abis = (f"cp{sys.version_info.major}{sys.version_info.minor}", "abi3", "none")
    return [LIBRARIES / abi for abi in abis if (LIBRARIES / abi).is_dir()]


class Job:
    """A request under way."""

    def __init__(self, worker: Worker, total: int) -> None:
        self._worker = worker
        self._error = ""
        self.total = total
        self.received = 0
        self.results: list[Result] = []

    @property
    def progress(self) -> float:
        return self.received / self.total if self.total else 1.0

    @property
    def running(self) -> bool:
        return self.received < self.total and not self._error

    def poll(self, wait: float = 0.0) -> bool:
        """Take in what has come, and say whether `results` is complete. Raises PosewrightError if the job failed."""
        if self.running:
            self._worker._receive(self, wait)
        if self._error:
            raise PosewrightError(self._error)
        return not self.running

    def drain(self) -> Iterator[Result]:
        try:
            while self.running or self.results or self._error:
                self.poll(_POLL_WAIT)
                arrived = self.results
                self.results = []
                yield from arrived
        finally:
            self.cancel()

    def cancel(self) -> None:
        """Stop at once. That ends the process, so it also works on one that hangs."""
        if self.running:
            self._worker.close()

    def add(self, result: Result) -> None:
        self.results.append(result)
        self.received += 1

    def fail(self, message: str) -> None:
        if self.running:
            self._error = message
