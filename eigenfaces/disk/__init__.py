"""Files that are written whole or not at all, and the container that holds models."""
