"""Validate user input, and convert it to the arrays that are counted."""
