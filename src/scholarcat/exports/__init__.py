"""Works in the forms that people take away."""
