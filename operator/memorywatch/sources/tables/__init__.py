"""Series from CSV, as Grafana and spreadsheets save it. What cannot be told from the file is asked, never guessed."""

from memorywatch.sources.tables.hints import Hints, TableError
from memorywatch.sources.tables.series import read_table

__all__ = ["Hints", "TableError", "read_table"]
