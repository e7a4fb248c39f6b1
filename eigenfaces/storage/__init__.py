"""The model file: its fields, its older formats, and safe writing."""
