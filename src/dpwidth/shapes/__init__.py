"""The public calls for the shapes built on the slab. Their proofs are in docs/shapes.md."""
