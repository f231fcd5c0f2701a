"""The one door to the kernel: positions in, verdicts and lines out.

The layers above import `searcher`, `planner`, `flags` and `threads`.
"""
