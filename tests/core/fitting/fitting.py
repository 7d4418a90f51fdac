"""Poses through the pipeline, as Blender asks for them."""

from posewright.core import pipeline
from posewright.core.body.body import CANONICAL
from posewright.core.generated import Generated
from posewright.core.intent.facts.table import names_of
from posewright.core.jobs import Apply, Edit
from posewright.core.request import Options, Request
from posewright.core.scene import Moment, Scene


def result_of(job, body=CANONICAL, present=None, floor=0.0, seat=None, look_at=None, **options):
    moments = [] if present is None else [Moment(present, look_at=look_at)]
    (result,) = pipeline.run(Request([job], scene=Scene(body, moments, floor, seat), options=Options(**options)))
    return result


def applying(pose, facts=(), **more):
    return Apply(Generated(pose, "", 0, "direct", facts=names_of(facts), **more))


def fitted(pose, body=CANONICAL, facts=(), **settings):
    return result_of(applying(pose, facts), body, **settings).pose


def edited(pose, body=CANONICAL, **settings):
    return result_of(Edit(), body, pose, **settings).pose
