"""The rules engine in plain Python, against which everything else is checked."""
