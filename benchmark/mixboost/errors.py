"""The one error that users are meant to read."""


class MixboostError(ValueError):
    """Something the user can put right; the command line prints it without a traceback."""
