"""What touches what, what carries a body, and the solver terms that keep it above the floor and out of itself.

Generation, transfer and edits all use this one model. Everything here takes a batch of poses.
"""
