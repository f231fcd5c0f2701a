"""Positions drawn as HTML. The pages show what the rules engine computed, and hold no rules."""
