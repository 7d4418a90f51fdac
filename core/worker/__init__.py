"""The subprocess that runs the models, so that Blender never loads one."""
