"""The canonical humanoid: its skeleton, its volume and its poses."""
