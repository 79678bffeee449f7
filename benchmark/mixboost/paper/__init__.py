"""The published numbers, and each table and figure as a grid plus a view of its scores."""
