"""Times every feature through every interface, with each baseline in the same run."""
