"""Hypotheses and figures in words, for a reader who is not a statistician."""

from collections.abc import Sequence

from likeltd.models.hypotheses import Hypothesis


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def hypothesis_in_words(hypothesis: Hypothesis) -> str:
    """To follow "The DNA came from"."""
    unprofiled, people = list(hypothesis.unprofiled), list(hypothesis.contributors)
    if hypothesis.relative:
        people.append(f"an unprofiled {hypothesis.relative} ({unprofiled.pop(0)})")
    if unprofiled:
        some = (
            "an unknown, unrelated person" if len(unprofiled) == 1 else f"{len(unprofiled)} unknown, unrelated people"
        )
        people.append(f"{some} ({', '.join(unprofiled)})")
    return joined(people)
