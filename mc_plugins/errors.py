"""The toolkit's own error whose message is all that a user needs."""


class TrainingError(RuntimeError):
    """Training cannot go on. The message says why."""
