"""Which cells run, and where their scores are kept."""
