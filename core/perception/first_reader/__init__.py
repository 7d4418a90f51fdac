"""Reads with a network of release 0.1.0, so that the models which were trained then give the poses that they gave."""
