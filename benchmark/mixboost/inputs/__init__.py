"""What the estimators are given: labels, frames and sparse matrices, each read in one place."""
