"""The one exception that commands show as a message instead of a traceback."""


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the file, the place and the cause."""
