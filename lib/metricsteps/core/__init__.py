"""The core of the library: counts, formulas, expression trees and their evaluation steps.

Start at formulas.py. Nothing here imports the rest of metricsteps.
"""
