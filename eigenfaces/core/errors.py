"""The errors that users can cause. Each message names the thing, the cause and what to try."""


class EigenfacesError(Exception):
    """Base of every error that this package raises on purpose."""


class OptionError(EigenfacesError, ValueError):
    """An option, or a combination of options, makes no sense."""


class PhotoError(EigenfacesError):
    """A photo cannot be read, or has no face where one is needed."""


class SourceError(EigenfacesError):
    """A folder or list is missing or ambiguous, or holds too little to work with."""


class ModelError(EigenfacesError):
    """A model file is missing or damaged, or must not be replaced."""


def install_hint(extra: str) -> str:
    """The remedy for a missing optional dependency."""
    return f'run pip install ".[{extra}]" in the eigenfaces source folder'
