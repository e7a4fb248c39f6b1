"""Principal components of a data matrix with one observation a row."""
