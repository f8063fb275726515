"""Keeping the ledger current with any source."""
