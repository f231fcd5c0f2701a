"""The parts of the search that the benchmark can switch off, as bits of `ctx.without`."""

PROBES, LADDER, GHOST_TEST, RUNG_TEST = 1, 2, 4, 8

IDEAS = {"probes": PROBES, "ladder": LADDER, "ghost test": GHOST_TEST, "rung test": RUNG_TEST}
