"""One module for each explorer. Shared components are in the parent package."""
