"""Naming, identifying and loading the code of methods and classifiers."""
