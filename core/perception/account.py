"""Which piece of a prompt each choice came from, and what became of the other pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..intent.facts.sets import mirrored
from ..intent.facts.table import STANDING, Facts
from .choosing import DETAIL_BAR, Choice, likely
from .exact import Wish
from .pieces import Piece
from .reading import Finding
from .roles import Role
from .scores import Columns, Scores, posture_of

_MISSED = 0.33
"""The probability from which a piece's fact is missed."""
_SHARE_OF_A_NAME = 0.05
"""A piece that gets this much of a mention's attention helped to choose it."""


@dataclass
class Account:
    findings: list[Finding] = field(default_factory=list)
    unheeded: dict[str, Facts] = field(default_factory=dict)
    """Pieces that ask for facts which were not chosen."""
    unread: list[Piece] = field(default_factory=list)
    """Those that describe the body and came to no fact."""
    other_moments: list[Piece] = field(default_factory=list)


def account_for(choice: Choice, facts: Facts, pieces: Sequence[Piece], scores: Scores, columns: Columns) -> Account:
    """`facts` are those of the whole reading."""
    account = Account()
    odds = np.array([scores.odds[piece.tokens].sum(0) for piece in pieces])
    attention = np.array([scores.attention[piece.tokens].sum(0) for piece in pieces])
    sources = {fact: odds[:, columns.of_fact[fact]].argmax() for fact in choice.details}
    for number, piece in enumerate(pieces):
        names = [each.name for each in choice.mentions if attention[:, each.number].argmax() == number]
        details = tuple(fact for fact in choice.details if sources[fact] == number)
        if found := list(_findings(piece, names, details, choice)):
            account.findings += found
            continue
        finding = Finding(piece.words)
        if piece.role is Role.BEGINS:
            own = likely(odds[number], columns, DETAIL_BAR)
            # Facts leak into neighbouring pieces, so a piece answers only for those that it says loudest.
            loudest = (fact for fact in own if odds[:, columns.of_fact[fact]].argmax() == number)
            lost = tuple(fact for fact in loudest if fact not in facts and own[fact] > _MISSED)
            helped = [each.name for each in choice.mentions if attention[number, each.number] > _SHARE_OF_A_NAME]
            if lost and not piece.is_a_scrap and not _is_the_posture(lost, facts):
                account.unheeded[piece.words] = lost
            elif shared := tuple(fact for fact in own if fact in facts and fact is not STANDING):
                finding = Finding(piece.words, facts=shared)
            elif helped:
                finding = Finding(piece.words, helped[0])
            elif not own:
                account.unread.append(piece)
        elif piece.role is Role.UNSAYABLE:
            account.unread.append(piece)
        elif piece.role is Role.OTHER_MOMENT:
            account.other_moments.append(piece)
        if finding.words:
            account.findings.append(finding)
    return account


def _findings(piece: Piece, names: list[str], details: Facts, choice: Choice) -> Iterator[Finding]:
    for name in names:
        yield Finding(piece.words, name, drop=Wish.DROP.of_pose(name), next=Wish.AVOID.of_pose(name))
    if details:
        weakest = min(details, key=choice.details.__getitem__)
        doubted = tuple(fact for fact in details if fact in (weakest, *mirrored([weakest])))
        yield Finding(piece.words, "", details, Wish.DROP.of_facts(details), Wish.AVOID.of_facts(doubted))


def _is_the_posture(own: Facts, facts: Facts) -> bool:
    postures = {posture_of(fact) for fact in facts if fact.is_support}
    return any(fact.is_support and posture_of(fact) in postures for fact in own)
