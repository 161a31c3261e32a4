"""One reader for each family of dialogue formats."""
