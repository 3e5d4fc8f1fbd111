class SourceError(Exception):
    """Something could not be read. `reason` is the Ready condition's; the message says what to do."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class InputError(Exception):
    """A file cannot be understood. The message is one line, and names the file and the cause."""
