"""The curator's report: what is wrong or missing, and what to do about it."""
