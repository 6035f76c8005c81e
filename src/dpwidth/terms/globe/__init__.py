"""Longitude and latitude, on a plane that the bounds alone decide."""

#: Up to this distortion, twice the default plane's worst, its lengths pass for the ground's.
MOST_DISTORTION = 0.1
