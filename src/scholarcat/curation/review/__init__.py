"""What is behind `review`: the links that are likely but unsure, and the curator's answers."""
