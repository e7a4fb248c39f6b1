"""Statistics of columns of numbers and of names."""
