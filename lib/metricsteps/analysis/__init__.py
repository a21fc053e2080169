"""Analyses of a report: comparison, costs, the weights of each average, and threshold sweeps."""
