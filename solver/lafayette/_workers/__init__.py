"""Threads, processes, clusters, progress and interruption."""
