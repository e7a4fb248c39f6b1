"""The statistics of a model or a table, as plain dictionaries that JSON can hold."""
