"""Which score the neighbours are judged by."""

from coat_core.cases.outcome import Outcome

_FEWEST_IN_A_CLASS = 5  # A smaller class is as likely a slip of the pen, and nothing can be learned about it.
_RARE_SHARE, _RARE_RATIO = 0.1, 0.25


def has_rare_class(outcome: Outcome) -> bool:
    """Whether some class has under a tenth of the rows, and under a quarter as many as the largest class."""
    sizes = outcome.sizes[outcome.sizes >= _FEWEST_IN_A_CLASS]
    if not outcome.has_classes or not len(sizes):
        return False
    return bool(sizes.min() < min(_RARE_SHARE * len(outcome), _RARE_RATIO * sizes.max()))
