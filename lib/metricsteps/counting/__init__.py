"""Vectorised arithmetic in NumPy: counting samples, and evaluating expressions as floats."""
