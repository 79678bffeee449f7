"""From a grid of cells to stored scores: splits, methods, workers and the store."""
