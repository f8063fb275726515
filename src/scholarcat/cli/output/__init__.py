"""What commands write: text for the terminal, tables, CSV and JSON."""
