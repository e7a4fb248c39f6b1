"""Honest accuracy: splits, the runs on them, and the rates that follow."""
