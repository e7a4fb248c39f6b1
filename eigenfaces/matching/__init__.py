"""From signatures to people."""
