"""From pictures to the places of their faces, and from a place to a cut face."""
