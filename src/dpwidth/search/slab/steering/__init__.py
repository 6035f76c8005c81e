"""What steers the slab's search, and decides nothing. Only `slab.advice` may ask it."""
