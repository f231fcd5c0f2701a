"""Play without seeing hidden cards: the players, `autoplay` and `hint`."""
