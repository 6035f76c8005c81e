"""Saved tables as batches of rows.

Under given options, a cell's number and a person's key depend on that cell and the header alone.
Other rows can make the reader refuse a file, but never make it read a cell differently.
"""

from dpwidth.readers.tables.options import ReadOptions
from dpwidth.readers.tables.reader import read_batches
from dpwidth.readers.tables.sources import source_files, steady_files

__all__ = ["ReadOptions", "read_batches", "source_files", "steady_files"]
