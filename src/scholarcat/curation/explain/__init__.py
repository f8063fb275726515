"""Where each value of a work came from."""
