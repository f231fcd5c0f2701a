"""A verdict, with a win short enough to follow or the knot behind a loss."""
