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
    """No fewer of its words are in the lexicon than look foreign. A common word that is neither does not count."""
    english = foreign = 0
    for word in re.findall(r"[^\W\d_]+", text.lower()):
        if _FOREIGN.fullmatch(word):
            foreign += 1
        elif word in lexicon:
            english += len(word) >= _SHORTEST_TELLING
        else:
            foreign += not (word.isascii() and load_words().is_whole(word))
    return foreign <= english
