"""The geometry of heat maps. All of it works on public or released values, and draws nothing."""
