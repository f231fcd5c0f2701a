"""The prover: a complete search that learns why states are lost. See docs/proofs.md."""
