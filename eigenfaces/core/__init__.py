"""Frozen values, errors, and the checks on options and names."""
