"""Text as it was printed: plain, with its markup and formulas resolved."""
