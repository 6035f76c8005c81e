"""What steers the diameter's search, and decides nothing. Only `diameter.advice` may ask it."""
