"""A run on disk: its manifest, its parts, and the statistics that are read from them."""
