"""Finished results as files: pictures, folders and pages. Nothing here computes a result."""
