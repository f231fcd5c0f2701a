"""Results in, text out: words, tables, plots and pages."""
