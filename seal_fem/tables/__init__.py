"""The one reader of test data: CSV, TSV, text and Excel."""

from seal_fem.tables.headers import Column
from seal_fem.tables.reader import Files, NoHeaderError, Table, listed, read_grid, read_table

__all__ = ["Column", "Files", "NoHeaderError", "Table", "listed", "read_grid", "read_table"]
