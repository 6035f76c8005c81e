"""Dates for a `Period`: from any column to its distinct texts, and from each text to a period."""
