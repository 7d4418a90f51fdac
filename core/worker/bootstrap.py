"""The script that the worker process starts from: bootstrap.py [FOLDER ...], where the folders become `sys.path`.

It may be run by any Python that a user names, so it needs only the standard library until that has been checked.
"""

import importlib.util
import os
import signal
import sys
from pathlib import Path

GREETING = b"@posewright? "
"""Starts the worker's first line. Anything after it says why this Python cannot be the worker."""
OLDEST_PYTHON = (3, 11)
NEEDS = ("numpy", "onnxruntime", "tokenizers")


def main() -> None:
    # Take the pipes for ourselves: whatever libraries print goes to stderr, and nothing else reads requests.
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is for the parent to handle

    use_one_blas_thread()
    here = Path(__file__).resolve().parent
    sys.path[:] = sys.argv[1:] or [folder for folder in sys.path if Path(folder).resolve() != here]
    objection = _objection()
    answers.write(b"\n" + GREETING + objection.encode() + b"\n")
    answers.flush()
    if objection:
        return

    # By location: in Blender the package's folder is not on the path, and may have any name.
    spec = importlib.util.spec_from_file_location("posewright", here.parents[1] / "__init__.py")
    assert spec
    sys.modules["posewright"] = importlib.util.module_from_spec(spec)
    importlib.import_module("posewright.core.worker.server").serve(requests, answers)


def use_one_blas_thread() -> None:
    """The solver's matrices are tiny. More threads only take cores from the networks, or wait for a busy one."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _objection() -> str:
    if sys.version_info < OLDEST_PYTHON:
        return "it is Python {}.{}, and {}.{} or newer is needed".format(*sys.version_info[:2], *OLDEST_PYTHON)
    missing = [name for name in NEEDS if not importlib.util.find_spec(name)]
    return "it lacks " + " and ".join(missing) if missing else ""


if __name__ == "__main__":
    main()
