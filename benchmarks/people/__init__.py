"""The benchmark of text that people wrote: descriptions and corrections, with model-written tests. Never trained on."""
