"""Tasks to run on: the catalogue, its downloads, and readers for a user's own tables."""
