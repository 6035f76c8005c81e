"""All the speed and none of the randomness."""
