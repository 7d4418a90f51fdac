"""Whether a prompt is in the one language that the reader knows."""

import re
from collections.abc import Mapping

from .words import load_words

_FOREIGN = re.compile(
    r"el|los|las|una|con|del|sobre|sus?|en|de|que|les?|la|des|une|avec|sur|dans|et|du|aux?|ses|il|elle|est|"
    r"der|das|und|eine?[mn]?|mit|auf|dem|ist|sich|di|che|sul|sulla|della|gli|uma|com|dos|na|het|een|op|och|jest"
)
"""Common short words of other languages in the Latin alphabet."""
_SHORTEST_TELLING = 3
"""Letters. Every language has shorter words that are English too."""


def is_english(text: str, lexicon: Mapping[str, int]) -> bool:
    """No fewer of its words are in the lexicon than look foreign."""
    english = foreign = 0
    for word in re.findall(r"[^\W\d_]+", text):
        if _FOREIGN.fullmatch(word.lower()):
            foreign += 1
        elif word.lower() in lexicon:
            english += len(word) >= _SHORTEST_TELLING
        else:
            foreign += not _may_be_english(word, lexicon)
    return foreign <= english


def _may_be_english(word: str, lexicon: Mapping[str, int]) -> bool:
    """A name, a common word or a slip."""
    words = load_words()
    is_known = words.is_whole(word.lower()) or words.respelled(word, lexicon) in lexicon
    return word.isascii() and (word[0].isupper() or is_known)
