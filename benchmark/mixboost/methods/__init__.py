"""The built-in methods and classifiers, by id."""
