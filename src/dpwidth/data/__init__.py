"""From files and tables to grid points, and the passes over them."""
