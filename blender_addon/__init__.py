"""The Blender side: panel, operators, rigs and the batch command."""
