"""The default volume of a body whose joints are known."""

import numpy as np

from ..body.body import CANONICAL, CAPSULE_JOINTS, CAPSULES, Body
from ..body.rotations import Array, length
from ..body.skeleton import INDEX, SIDES


def default_body(rest: Array) -> Body:
    """The canonical capsules, stretched over T-pose joints that stand on z = 0."""
    trunk = [INDEX["thigh.L"], INDEX["upper_arm.L"]]
    low, high = CANONICAL.rest[trunk, 2]
    stretch = (rest[trunk[1], 2] - rest[trunk[0], 2]) / (high - low)
    scale = rest[trunk[1], 2] / high
    ends = rest[CAPSULE_JOINTS, None] + (CANONICAL.ends - CANONICAL.rest[CAPSULE_JOINTS, None]) * scale
    radii = CANONICAL.radii * scale

    for name in ("pelvis", "belly", "ribs", "chest"):
        capsule = CAPSULES[name]
        ends[capsule, :, 2] = rest[trunk[0], 2] + (CANONICAL.ends[capsule, :, 2] - low) * stretch
    for side in SIDES:
        for part in ("upper_arm", "forearm", "thigh", "shin"):
            capsule = CAPSULES[f"{part}.{side}"]
            joint = INDEX[f"{part}.{side}"]
            ratio = length(rest[joint + 1] - rest[joint]) / length(CANONICAL.rest[joint + 1] - CANONICAL.rest[joint])
            ends[capsule] = rest[joint] + (CANONICAL.ends[capsule] - CANONICAL.rest[joint]) * ratio
        for part in ("foot", "toe"):
            ends[CAPSULES[f"{part}.{side}"], :, 2] = radii[CAPSULES[f"{part}.{side}"]]
    ends[..., 2] = np.maximum(ends[..., 2], radii[:, None])
    return Body(rest, ends, radii)
