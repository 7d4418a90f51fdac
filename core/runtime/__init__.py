"""Runs the networks of a model folder on numpy arrays: onnxruntime on the CPU, torch on CUDA."""

import os

from .digests import SHIPPED
from .folder import Network, Runtime

__all__ = ["SHIPPED", "Network", "Runtime"]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported; Posewright works offline
