"""The errors that likeltd raises. Every message says what is wrong and what to do about it."""


class LikeltdError(Exception):
    """The base of all likeltd's errors."""


class InputError(LikeltdError, ValueError):
    """A file, profile or setting cannot be used as it stands."""


class LimitError(InputError):
    """The input is larger than a stated limit."""


class HypothesisError(InputError):
    """A hypothesis cannot explain the alleles in the stain, so there is no likelihood ratio."""


class NumericalError(LikeltdError, ArithmeticError):
    """The arithmetic failed. This says nothing about the evidence."""
