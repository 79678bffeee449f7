"""What one cell is: its split, its method's contract and its scores."""
