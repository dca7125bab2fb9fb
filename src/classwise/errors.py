"""The failures that users are told about, without a traceback."""


class ClasswiseError(Exception):
    """Something went wrong: `message` says where and what, and `hint` what to do."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class InputError(ClasswiseError, ValueError):
    """The predictions or the options are wrong, or could mean two things."""
