"""The pipeline on one machine, with SQLite files between its passes."""
