"""What every other package needs: errors, files and scratch databases."""
