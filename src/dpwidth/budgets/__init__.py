"""A total ε that several releases share, in memory or in a file."""
