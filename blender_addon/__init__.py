"""The Blender side: panels, operators, rigs and the batch command."""
