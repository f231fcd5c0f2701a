"""Questions that take many runs or many tools: sweeps, sample sizes, and deals by property."""
