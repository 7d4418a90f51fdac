"""Pose facts: a vocabulary of things that can be true of a pose, each measured by solver rules.

A fact is text, `slot=value`, such as `hand.L=on_hip`. A slot holds one value at a time.
"""
