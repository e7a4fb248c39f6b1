"""The review app: name and correct the faces of a collection in the browser."""
