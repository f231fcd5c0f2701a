"""Searches of the exact state, which knows every card's place: `--plain`, short wins, the score."""
