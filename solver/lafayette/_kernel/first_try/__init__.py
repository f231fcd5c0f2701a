"""Dives: short greedy searches that win most deals. If they fail, that proves nothing."""
