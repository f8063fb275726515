"""The curator's corrections."""
