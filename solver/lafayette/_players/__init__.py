"""The players, who do not see hidden cards, with `autoplay` and `hint`."""
