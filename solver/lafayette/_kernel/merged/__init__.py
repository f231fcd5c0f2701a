"""The merged kernel and its relaxed games. docs/proofs.md has the arguments they rest on."""
