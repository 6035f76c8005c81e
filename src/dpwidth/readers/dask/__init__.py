"""Rows that Dask's workers read and keep."""
