"""What steers both searches, and decides nothing. Only `advice` modules may ask it."""
