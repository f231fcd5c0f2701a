"""The exact kernel: every card in its place, and no argument beyond the rules themselves."""
