"""Writing a release, with as much as it can take from the one before."""
