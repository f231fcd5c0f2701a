"""A beam search for wins, made for limited passes. If it fails, that proves nothing."""
