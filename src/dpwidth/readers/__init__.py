"""Files, arrays, frames and Dask collections as batches of numbers and ids."""
