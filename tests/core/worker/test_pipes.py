import sys

import pytest

from posewright.core.worker.pipes import Child


def test_sending_does_not_wait_for_a_child_that_reads_nothing():
    child = Child([sys.executable, "-c", "import time; time.sleep(60)"])
    child.send(bytes(2**23))
    child.flush()
    assert child.lines(0) == []
    assert child.process.poll() is None
    child.kill()


def test_every_byte_crosses_unchanged_and_the_end_is_noticed():
    line = bytes(range(256)).replace(b"\n", b"") * 10_000 + b"\r"
    child = Child([sys.executable, "-c", "import sys; sys.stdout.buffer.write(sys.stdin.buffer.readline())"])
    child.send(line + b"\n")
    lines = []
    with pytest.raises(EOFError):
        while True:
            child.flush()
            lines += child.lines(0.1)
    child.kill()
    assert lines == [line]
