"""FewShotClassifier, its views of a row, and the weights that it learned."""
