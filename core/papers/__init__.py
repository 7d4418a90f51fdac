"""The route of the two papers: fastText, the WGAN and its heatmaps, lifting to 3D, and the transfer network."""
