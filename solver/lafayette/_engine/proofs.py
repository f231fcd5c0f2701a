"""Under which rules the searches' arguments hold. docs/proofs.md has the arguments."""

from lafayette._game.rules import Rules, differences

# The rules that the first try and the prover know, each with the proof that covers its variants.
PROOFS = {
    "draw": "Folded stock",
    "passes": "Folded stock",
    "reserve": "Sketches",
    "worry_back": "Sketches",
    "transfer": "Sketches",
    "up_only": "Sketches",
    "whole_columns": "Sketches",
    "space_runs": "Sketches",
    "columns": "Slots",
    "build": "Slots",
    "any_space": "Slots with any space",
}


def is_proved_for(rules: Rules) -> bool:
    """If not, because the table lacks a rule that is in force, the exact search works alone."""
    return differences(rules).keys() <= PROOFS.keys()
