"""The HTML page about runs: plain markup and inline SVG, with no script and nothing to fetch."""
