"""A game with the solver beside it: commands in, events out. It prints nothing."""
