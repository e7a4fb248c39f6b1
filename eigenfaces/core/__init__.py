"""Frozen values, errors and file plumbing that every layer shares."""
