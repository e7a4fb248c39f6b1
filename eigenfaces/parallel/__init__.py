"""Work on all cores, or on the workers of a dask scheduler."""
