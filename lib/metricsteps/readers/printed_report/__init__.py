"""The stages of `from_report`: parse, check consistency, recover counts, build the report."""
