"""Longitude and latitude, on a plane that the bounds alone decide."""
