"""What collsim raises, and what it warns with."""


class InputError(ValueError):
    """The input is unusable."""


class NotApplicable(InputError):
    """The input is sound, but the algorithm cannot run on it. A sweep skips such a point."""


class CheckError(Exception):
    """A schedule or a buffer layout is wrong."""


class CollsimWarning(UserWarning):
    """What the command line prints as `warning:`."""
