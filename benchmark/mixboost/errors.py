"""The error that users see, and the two by which a cell gets no score."""


class MixboostError(ValueError):
    """Something the user can put right; the command line prints it without a traceback."""


class ContractError(Exception):
    """A plug-in broke the contract; the message says how to mend it."""


class Skip(Exception):
    """Raise this in a method to have its cell marked `skipped`, with the message as the reason."""
