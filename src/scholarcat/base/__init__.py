"""What every other package needs: errors, files, scratch databases and wording."""
