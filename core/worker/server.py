"""The worker's side: answer requests in order until the parent goes away."""

import logging
import os
import queue
import threading
from collections.abc import Iterator
from typing import BinaryIO

from .. import pipeline
from ..errors import PosewrightError
from ..request import Result
from .messages import Failure, decode, encode


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    try:
        while True:
            for message in _answer(waiting.get()):
                answers.write(encode(message))
                answers.flush()
    except OSError:  # nobody reads the answers any more
        os._exit(0)


def _listen(requests: BinaryIO, waiting: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes however the parent ends, even when it is killed, and that ends this process mid-request too."""
    try:
        for line in requests:
            waiting.put(line)
    finally:
        os._exit(0)


def _answer(line: bytes) -> Iterator[Result | Failure]:
    try:
        yield from pipeline.run(decode(line))
    except PosewrightError as error:
        yield Failure(str(error))
    except Exception as error:
        logging.exception("A request failed.")  # unlike printing, this survives a stderr that leads nowhere
        yield Failure(f"The worker failed with {type(error).__name__}: {error}".splitlines()[0])
