"""What a pose is meant to do: an `Intent` of goals, where goals come from, and how they reach the solver."""
