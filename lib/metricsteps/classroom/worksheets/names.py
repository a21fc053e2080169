"""Compare students' names regardless of order, case, accents and punctuation."""

import re
import unicodedata
from typing import NamedTuple, Self

# Unicode does not decompose these letters.
BASE_LETTERS = str.maketrans("øłđðħı", "olddhi") | str.maketrans({"æ": "ae", "œ": "oe"})


def split_name(name: str) -> list[str]:
    """Return the lower-case, unaccented words of `name`. Each Chinese character is a word."""
    decomposed = unicodedata.normalize("NFKD", name).casefold().translate(BASE_LETTERS)
    unaccented = "".join(
        char for char in decomposed if not unicodedata.category(char).startswith("M")
    )
    return re.findall(r"[一-鿿]|[^\W_一-鿿]+", unaccented)


class NameKey(NamedTuple):
    letters: str
    sorted_letters: str
    words: frozenset[str]

    @classmethod
    def from_name(cls, name: str) -> Self:
        words = split_name(name)
        letters = "".join(words)
        return cls(letters, "".join(sorted(letters)), frozenset(words))

    def get_similarity(self, other: Self) -> tuple[bool, bool, int]:
        """Return a sort key: equal names rank above reordered ones, and those above partial."""
        return (
            self.letters == other.letters,
            self.sorted_letters == other.sorted_letters,
            len(self.words & other.words),
        )
