"""The CPU back end."""

import os
from pathlib import Path

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state

from ..body.rotations import Array
from .digests import check, damaged
from .header import Header, mismatched

_UNREADABLE = (state.InvalidProtobuf, state.InvalidGraph, state.InvalidArgument, state.NoModel, state.Fail)


def open_session(path: Path) -> onnxruntime.InferenceSession:
    """A session on any ONNX file, set up for a long-lived process that takes turns between several."""
    onnxruntime.disable_telemetry_events()  # for Windows builds that do not read the variable
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = thread_count()  # left to itself, it pins a thread to every core of the machine
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores to the next network
    options.enable_mem_pattern = False  # it would keep a plan for every batch size seen
    options.enable_cpu_mem_arena = False
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except _UNREADABLE as error:
        raise damaged(path) from error


def thread_count() -> int:
    """One for each core that this process may use, or fewer if the outermost level of OMP_NUM_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    wanted = int(outermost) if outermost.isdecimal() else 0
    return min(wanted or cores, cores)


class OnnxBackend:
    def __init__(self, path: Path) -> None:
        check(path)
        self._path = path
        self._session = open_session(path)
        self.header = Header.read(self._session.get_modelmeta().custom_metadata_map, path)

    def run(self, inputs: dict[str, Array]) -> list[Array]:
        try:
            return self._session.run(None, inputs)
        except state.InvalidArgument as error:
            raise mismatched(self._path) from error
