"""Where cells run: supervised processes, here or on a cluster."""
