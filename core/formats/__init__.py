"""The files that Posewright reads and writes."""
