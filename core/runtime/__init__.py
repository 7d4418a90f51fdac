"""Runs the networks of a model folder on numpy arrays: onnxruntime on the CPU, torch on CUDA."""

from .folder import SHIPPED, Network, Runtime

__all__ = ["SHIPPED", "Network", "Runtime"]
