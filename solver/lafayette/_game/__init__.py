"""The rules in plain Python: the truth that all else is checked against."""
