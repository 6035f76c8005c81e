"""Publish the shape of sensitive low-dimensional data under pure differential privacy."""
