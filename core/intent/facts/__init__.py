"""Pose facts: the goals that have names, such as `hand.L=on_hip`.

A fact gives a slot a value, and a slot holds one value at a time. `table` lists them all with their properties.
"""
