"""The private mechanisms, one to a file. Their proofs are in docs/theory."""
