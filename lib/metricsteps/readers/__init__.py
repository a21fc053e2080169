"""Build reports from files and printed text."""
