"""From photos to face vectors, and from vectors back to pictures."""
