"""Pose transfer onto real rigs, measured on their evaluated meshes."""
