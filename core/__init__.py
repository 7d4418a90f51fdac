"""Poses, engines, rigs and the worker. Nothing here imports bpy."""
