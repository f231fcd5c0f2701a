"""A game in progress: the player's commands, and questions to the solver. It prints nothing."""
