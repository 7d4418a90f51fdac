"""The conditional WGAN of Zhang et al. (2020): its training and its evaluation."""
