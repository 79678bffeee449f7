"""Read columns, labels, frames and sparse matrices, for the estimators and for users' tables."""
