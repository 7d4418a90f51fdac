"""Sizes that a network and its caller must agree on. This module needs no torch."""

WGAN_NOISE = 128
