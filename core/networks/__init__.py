"""Each network, defined once in torch. Only training and the torch back end import these."""
