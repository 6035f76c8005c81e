"""Hale and Sheffet's scores, in exact arithmetic, for small tables."""
