"""The search that learns why states are dead. docs/proofs.md has the arguments it rests on."""
