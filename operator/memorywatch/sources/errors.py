class SourceError(Exception):
    """Something could not be read. `reason` is the Ready condition's; the message says what to do."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class InputError(Exception):
    """A file cannot be understood. The message is one line, and names the file and the cause."""


def root_cause(error: BaseException) -> str:
    """What the system said, without the layers of pools and retries around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
