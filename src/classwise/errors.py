"""Defines the failures that users are told about, without a traceback."""


class ClasswiseError(Exception):
    """This is any failure that classwise foresees.

    Attributes:
        message: It says what went wrong, and where.
        hint: It says what to do about that, if anything is known.
    """

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class InputError(ClasswiseError, ValueError):
    """This error means that the predictions or the options are wrong, or could mean two things."""
