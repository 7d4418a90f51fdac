"""A job as a task for an engine, which has to know what stays of the present pose."""

from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import MIRRORED, ROLES, mask_of
from ..fitting.situation import Situation
from ..generators.tasks import Amendment, Completion, Fresh, Interpolation, Task
from ..jobs import FollowUp, Generate, Inbetween
from ..request import Options


def task_for(job: Generate | Inbetween | FollowUp, situation: Situation, options: Options) -> Task:
    match job:
        case Generate():
            return _whole_or_selected(job, situation, options)
        case Inbetween(first=Generate() as start, last=Generate() as end):
            first = _whole_or_selected(start, situation, options)
            last = _whole_or_selected(end, situation, options)
            return Interpolation(first, last, job.progress)
        case FollowUp(change=Generate() as draw):
            return Amendment(draw, *_what_stays(situation, options))
    raise TypeError(job)


def _whole_or_selected(draw: Generate, situation: Situation, options: Options) -> Fresh | Completion:
    if options.selection is None or set(options.selection) == set(ROLES):
        return Fresh(draw)
    return Completion(draw, *_what_stays(situation, options))


def _what_stays(situation: Situation, options: Options) -> tuple[Pose, Array]:
    """A pose that will be mirrored is made for the mirror image of what stays, so that it fits in the end."""
    kept = ~mask_of(ROLES if options.selection is None else options.selection)
    if options.mirror:
        return situation.canonical.mirrored(), kept[MIRRORED]
    return situation.canonical, kept
