"""Talking to a child process without threads and without ever waiting for it unasked."""

import contextlib
import os
import subprocess
import sys
import time
from io import FileIO

_READ_SIZE = 2**16
_WAIT_WHILE_SENDING = 0.002
"""Seconds. The child may be waiting for the rest of a request."""
_PEEK_INTERVAL = 0.001
"""Seconds between two looks at a pipe on Windows."""


class Child:
    def __init__(self, command: list[str]) -> None:
        (stdin, self._input) = _pipe()
        (self._output, stdout) = _pipe()
        _unblock(self._input.fileno())
        with stdin, stdout:
            flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
            self.process = subprocess.Popen(command, stdin=stdin, stdout=stdout, creationflags=flags)
        self._unsent = bytearray()
        self._unfinished = b""

    def send(self, data: bytes) -> None:
        """Queue data, for `flush` to deliver."""
        self._unsent += data

    def flush(self) -> None:
        """Write as much as the pipe takes now. If the child has gone, `lines` will say so."""
        with contextlib.suppress(OSError):
            while self._unsent and (written := os.write(self._input.fileno(), self._unsent[:_READ_SIZE])):
                del self._unsent[:written]

    def lines(self, wait: float) -> list[bytes]:
        """The whole lines that have come, waiting at most `wait` seconds. Raises EOFError once the child has gone."""
        if not _readable(self._output.fileno(), min(wait, _WAIT_WHILE_SENDING) if self._unsent else wait):
            return []
        data = os.read(self._output.fileno(), _READ_SIZE)
        if not data:
            raise EOFError
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        return lines

    def kill(self) -> None:
        self._input.close()  # also ends a worker that a launcher script started as its own child
        self.process.kill()
        self._output.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(1)


if sys.platform == "win32":
    import _winapi
    import msvcrt

    _PIPE_SIZE = 2**20  # the default of 4 KB would take a poll for each result, and dozens for a character's body
    _PIPE_NOWAIT = 1

    def _pipe() -> tuple[FileIO, FileIO]:
        read, write = (msvcrt.open_osfhandle(end, os.O_NOINHERIT) for end in _winapi.CreatePipe(None, _PIPE_SIZE))
        return FileIO(read), FileIO(write, "w")

    def _unblock(descriptor: int) -> None:
        """`os.set_blocking` came to Windows in Python 3.12."""
        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(descriptor), _PIPE_NOWAIT, None, None)

    def _readable(descriptor: int, wait: float) -> bool:
        """`select` takes only sockets here."""
        deadline = time.monotonic() + wait
        with contextlib.suppress(BrokenPipeError):
            while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0]:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(_PEEK_INTERVAL)
        return True

else:
    import selectors

    def _pipe() -> tuple[FileIO, FileIO]:
        read, write = os.pipe()
        return FileIO(read), FileIO(write, "w")

    def _unblock(descriptor: int) -> None:
        os.set_blocking(descriptor, False)

    def _readable(descriptor: int, wait: float) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(descriptor, selectors.EVENT_READ)
            return bool(selector.select(wait))
