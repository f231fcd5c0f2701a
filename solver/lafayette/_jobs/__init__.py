"""Workers, and what they do with many deals: batches, sweeps, `find` and bundles."""
