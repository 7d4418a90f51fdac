"""Training of the direct engine: the phrase book, the poses made from it, the reader and the flow model."""
