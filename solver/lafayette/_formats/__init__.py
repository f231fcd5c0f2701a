"""Text in, text out: layouts, JSON, move files, saved games and lists of seeds."""
