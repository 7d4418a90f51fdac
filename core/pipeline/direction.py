"""Poses that take notes: whole prompts with a facing or a number, follow-ups, and chains of follow-ups."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..body.body import CANONICAL
from ..body.skeleton import ROLES, other_side
from ..fitting.fitter import Fit, Fitter
from ..fitting.hands import first_of
from ..fitting.originals import Original
from ..fitting.situation import Situation
from ..generated import Generated, Use
from ..generators.tasks import Engine, Task
from ..jobs import FollowUp, Generate, Inbetween, Revision
from ..notes import described
from ..perception.direction.follow_ups import Direction, read_follow_up
from ..perception.direction.prompts import read_prompt
from ..perception.direction.tokens import lexicon
from ..perception.words import load_words
from ..request import Options
from ..scene import Scene
from .rounding import snapped
from .tasks import task_for
from .topics import topic_after

_TAKES = (0.4, 2.2)
"""The weakest and the strongest of a note's variations, against the note itself."""
_REMEMBERED = 128
"""Poses of chains, which the next rows start from."""

Made = tuple[Generated, Fit]


class Directing:
    """For one request."""

    def __init__(self, engine: Callable[[], Engine], fitter: Fitter) -> None:
        self._engine = engine
        self._fitter = fitter
        self._chained = lru_cache(_REMEMBERED)(self._chain)

    def generate(self, draws: Sequence[Generate], situations: Sequence[Situation]) -> list[Generated]:
        options = self._fitter.options
        tasks = [task_for(for_reader(draw), now, options) for draw, now in zip(draws, situations, strict=True)]
        return [with_notes(made, draw.prompt) for made, draw in zip(self._engine().generate(tasks), draws, strict=True)]

    def follow_up(self, job: FollowUp, situation: Situation, fitter: Fitter | None = None) -> Made:
        draw, direction = _read(job, situation)
        (amended,) = self._amended([draw], direction, situation)
        return _followed(draw, direction, amended, situation, fitter or self._fitter)

    def takes(self, jobs: Sequence[FollowUp], situation: Situation) -> list[Generated]:
        """Variations of one follow-up: each has its own sample, and takes the notes more or less far."""
        _, direction = _read(jobs[0], situation)
        draws = [job.change for job in jobs if isinstance(job.change, Generate)]
        amended = self._amended(draws, direction, situation)
        if not direction.notes:
            return [_told(each or _unchanged(draws[0], situation), draws[0].prompt, direction) for each in amended]
        takes = []
        for draw, each, factor in zip(draws, amended, np.geomspace(*_TAKES, len(draws)), strict=True):
            scaled = replace(direction, notes=tuple(note.scaled(factor) for note in direction.notes))
            takes.append(_followed(draw, scaled, each, situation, self._fitter)[0])
        return takes

    def revised(self, job: Revision | Inbetween, situation: Situation) -> Made:
        if isinstance(job, Revision):
            return self._chained(job, situation)
        ends = [self._chained(end, situation) for end in (job.first, job.last)]
        (_, first), (_, last) = ends
        made, nearer = ends[round(job.progress)]
        pose = self._fitter.between(situation.after(first.pose, first.hands), last.pose, job.progress)
        return _seen_from(situation, made, replace(nearer, pose=pose, warnings=()))

    def _chain(self, job: Generate | Revision, situation: Situation) -> Made:
        if isinstance(job, Generate):
            (made,) = snapped(self.generate([job], [situation]))
            return made, self._fitter.transfer([Original.of(made)], [situation])[0]
        *others, draw = job.follow_ups
        earlier = Revision(job.first, tuple(others)) if others else job.first
        if earlier is None:
            now = situation.after(situation.stance.to_scene(situation.pose), (None, None))
            return _seen_from(situation, *self.follow_up(FollowUp(draw), now))
        last, fit = self._chained(earlier, situation)
        pushed_once = replace(self._fitter, options=replace(self._fitter.options, exaggeration=0, blend=1))
        made, new = self.follow_up(FollowUp(draw, last), situation.after(fit.pose, fit.hands), pushed_once)
        return _seen_from(situation, made, replace(new, hands=first_of(new.hands, fit.hands)))

    def _amended(self, draws: list[Generate], direction: Direction, situation: Situation) -> Sequence[Generated | None]:
        """What the reader makes of the words that are no notes, if there are any."""
        if not direction.rest:
            return [None] * len(draws)
        tasks = [_amendment(draw, direction, situation, self._fitter.options) for draw in draws]
        return snapped(self._engine().generate(tasks))


def for_reader(draw: Generate) -> Generate:
    """Without the words of a whole prompt that are notes."""
    return replace(draw, prompt=read_prompt(draw.prompt).rest)


def with_notes(generated: Generated, prompt: str) -> Generated:
    """A pose that was made `for_reader`, as the whole prompt asks."""
    direction = read_prompt(prompt)
    generated = _told(generated, prompt, direction)
    if not direction.notes:
        return generated
    scene = Scene(CANONICAL)
    (fit,) = Fitter(scene, Options()).transfer([Original.of(snapped([generated])[0])], [Situation.at_rest(scene)])
    return replace(generated, pose=fit.pose)


def _read(job: FollowUp, situation: Situation) -> tuple[Generate, Direction]:
    assert isinstance(job.change, Generate)
    if any(note.part == "seat" for note in read_prompt(job.change.prompt).notes):
        return job.change, read_prompt(job.change.prompt)
    topic = topic_after(job.after, situation.canonical)
    return job.change, read_follow_up(job.change.prompt, topic, lambda word: load_words().respelled(word, lexicon()))


def _amendment(draw: Generate, direction: Direction, situation: Situation, options: Options) -> Task:
    if direction.reach is not None:
        reach = set(map(other_side, direction.reach)) if options.mirror else direction.reach
        chosen = ROLES if options.selection is None else options.selection
        options = replace(options, selection=tuple(role for role in chosen if role in reach))
    return task_for(FollowUp(replace(draw, prompt=direction.rest)), situation, options)


def _followed(draw: Generate, direction: Direction, amended: Generated | None, now: Situation, fitter: Fitter) -> Made:
    """The reader's pose if there is one, and then the notes. Every warning goes with the prompt."""
    if amended:
        original = Original.of(amended, follow_up=True).for_follow_up(now.canonical, direction.named)
        (fit,) = fitter.transfer([replace(original, notes=direction.notes)], [now], follow_up=True)
    else:
        fit = fitter.direct(direction.notes, now)
    made = amended or _unchanged(draw, now)
    if direction.notes:
        made = _with_pose(made, fit, now, mirror=fitter.options.mirror)
    made = _told(made, draw.prompt, direction)
    return replace(made, warnings=(*made.warnings, *fit.warnings)), replace(fit, warnings=())


def _unchanged(draw: Generate, situation: Situation) -> Generated:
    return Generated(situation.canonical, draw.prompt, draw.seed, "direct", draw.sample, situation.hands)


def _with_pose(made: Generated, fit: Fit, situation: Situation, mirror: bool = False) -> Generated:
    pose = fit.unedited.rescaled(situation.body, CANONICAL)
    hands = situation.hands_after(fit.hands)
    return replace(made, pose=pose.mirrored(), hands=hands[::-1]) if mirror else replace(made, pose=pose, hands=hands)


def _seen_from(situation: Situation, made: Generated, fit: Fit) -> Made:
    """A pose of a chain is kept as seen from where the chain began, so that a pose file holds its turns."""
    fit = replace(fit, unedited=situation.stance.to_local(fit.pose))
    return _with_pose(made, fit, situation), fit


def _told(generated: Generated, prompt: str, direction: Direction) -> Generated:
    """With the whole prompt, and with what was made of its notes."""
    if not direction.uses and not direction.warnings:
        return generated
    uses = [*generated.uses, *(Use(words, ", ".join(described(notes))) for words, notes in direction.uses)]
    return replace(
        generated,
        prompt=prompt,
        understood=", ".join(filter(None, [generated.understood, *described(direction.notes)])),
        warnings=(*generated.warnings, *direction.warnings),
        uses=tuple(sorted(uses, key=lambda use: prompt.lower().find(use.words.lower()))),
        notes=direction.remembered,
    )
