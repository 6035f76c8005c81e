"""Rows on the public grid: how they get there, where they are kept, and the passes over them."""
