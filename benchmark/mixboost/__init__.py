"""Oversampling under extreme class imbalance: the MixBoost paper and a harness around it."""
