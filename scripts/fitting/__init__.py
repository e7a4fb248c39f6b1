"""The steps of fit_parameters.py."""
