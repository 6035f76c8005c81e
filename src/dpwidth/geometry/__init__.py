"""Grids, shapes and tilings: all of them public, or made from released values."""
