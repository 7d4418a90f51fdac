"""Gaps and overlaps on the triangles that Blender evaluates. Nothing here uses the solver's shapes."""

import re
from itertools import product

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...blender_addon.rig import Character
from ...blender_addon.rig.objects import meshes_of
from ...blender_addon.rig.reading import read_armature
from ...blender_addon.rig.skin import read_skin
from ...core.body.pose import Pose
from ...core.body.rotations import Array, cross, length
from ...core.body.skeleton import INDEX, SIDES, other_side
from ...core.gradual import finished
from ...core.rigs.skeleton import Skeleton

_NOT_BODY = re.compile("hair|backpack|ribbon", re.IGNORECASE)
"""The bones of the test rigs that move hair, cloth and props. Objects that hang from a bone are props too."""
_SAMPLES, _PROBES = 12_000, 150
_RAYS = [Vector(sign * ray) for ray in np.linalg.qr(np.arange(9).reshape(3, 3) % 4 + 1.0)[0] for sign in (1, -1)]


class Skin:
    """A character's body triangles, points spread over them, and named regions of those points."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._meshes = [obj for obj in meshes_of(character.armature) if obj.parent_type != "BONE"]
        character.write_pose(Pose.rest(character.body), hands=("flat", "flat"))
        triangles, owners = self._read_topology()
        self.triangles = triangles[(owners[triangles] >= 0).all(1)]
        vertices, random = self.vertices(), np.random.default_rng(0)
        self.height = float(np.ptp(vertices[self.triangles, 2]))

        # Every vertex is a point, so that the lowest one is exact, and more fill the large triangles.
        areas = length(cross(*np.diff(vertices[self.triangles], axis=1).swapaxes(0, 1)))
        _, corners = np.unique(self.triangles, return_index=True)
        self.faces = np.append(corners // 3, random.choice(len(areas), _SAMPLES, p=areas / areas.sum()))
        self._shares = np.concatenate([np.eye(3)[corners % 3], random.dirichlet((1, 1, 1), _SAMPLES)])
        points = self.points(vertices)
        owners = owners[self.triangles[self.faces, self._shares.argmax(1)]]
        self.regions = {name: np.flatnonzero(mask) for name, mask in _regions(points, owners, character).items()}
        self.reach = float(points[self.regions["hand.L"], 0].max() - character.body.rest[INDEX["upper_arm.L"], 0])
        self.probes = {name: random.permutation(region)[:_PROBES] for name, region in self.regions.items()}
        self.buried = {}
        rest = Snapshot(self)
        self.buried = {pair: rest.depths(*pair) > 0 for pair in _collisions()}
        """Points that are inside another part even in the T-pose, such as a neck's end within the head."""

    def vertices(self) -> Array:
        """As they are now, in the figure's space."""
        graph, to_figure, found = bpy.context.evaluated_depsgraph_get(), np.linalg.inv(self._character.space), []
        for obj in (obj.evaluated_get(graph) for obj in self._meshes):
            points, matrix = np.empty((len(obj.data.vertices), 3), np.float32), to_figure @ np.array(obj.matrix_world)
            obj.data.vertices.foreach_get("co", points.ravel())
            found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
        return np.concatenate(found)

    def points(self, vertices: Array) -> Array:
        return (self._shares[:, None] @ vertices[self.triangles[self.faces]])[:, 0]

    def _read_topology(self) -> tuple[Array, Array]:
        """Triangles, and the role that moves each vertex most: -1 for what is not the body."""
        rig = read_armature(armature := self._character.armature, finished(read_skin(armature)))
        roles = Skeleton(rig, self._character.bone_map).owners
        graph, triangles, owners = bpy.context.evaluated_depsgraph_get(), [], []
        for obj in (obj.evaluated_get(graph) for obj in self._meshes):
            bones = {
                g.index: g.name for g in obj.vertex_groups if g.name in rig.index and rig.deforms[rig.index[g.name]]
            }
            triangles.append(np.array([face.vertices for face in obj.data.loop_triangles]) + len(owners))
            for vertex in obj.data.vertices:
                _, name = max(((g.weight, bones[g.group]) for g in vertex.groups if g.group in bones), default=(0, ""))
                owners.append(roles[rig.index[name]] if name and not _NOT_BODY.search(name) else -1)
        return np.concatenate(triangles), np.array(owners)


class Snapshot:
    """The skin in its present pose."""

    def __init__(self, skin: Skin) -> None:
        self._skin, self._vertices = skin, skin.vertices()
        self.points = skin.points(self._vertices)
        self._trees: dict[str, BVHTree] = {}

    def lowest(self, region: str = "body") -> float:
        return float(self.points[self._skin.regions[region], 2].min())

    def gap(self, region: str, patch: str) -> float:
        probes, points = self.points[self._skin.probes[region]], self.points[self._skin.regions[region]]
        nearest = min(probes, key=lambda probe: self.distance(probe[None], patch))
        return self.distance(points[np.argsort(length(points - nearest))[:_PROBES]], patch)

    def distance(self, points: Array, patch: str) -> float:
        return min(self._tree(patch).find_nearest(point)[3] for point in points.tolist())

    def overlaps(self) -> dict[tuple[str, str], float]:
        """How deep each limb segment is in each part that it can hit."""
        return {pair: float(self.depths(*pair)[~buried].max(initial=0)) for pair, buried in self._skin.buried.items()}

    def depths(self, region: str, solid: str) -> Array:
        """Meshes have holes, so a point is inside if most rays from it first meet the back of a face."""
        points, around = self.points[self._skin.probes[region]], self.points[self._skin.regions[solid]]
        depths = np.zeros(len(points))
        for index in np.flatnonzero(((points > around.min(0)) & (points < around.max(0))).all(1)):
            tree, point = self._tree(solid), Vector(points[index])
            place, normal, _, distance = tree.find_nearest(point)
            if (place - point).dot(normal) > 0:
                hits = ((tree.ray_cast(point, ray)[1], ray) for ray in _RAYS)
                depths[index] = distance * (sum(n is not None and n.dot(ray) > 0 for n, ray in hits) >= 4)
        return depths

    def _tree(self, region: str) -> BVHTree:
        if region not in self._trees:
            triangles = self._skin.triangles[np.unique(self._skin.faces[self._skin.regions[region]])]
            used, corners = np.unique(triangles, return_inverse=True)
            self._trees[region] = BVHTree.FromPolygons(
                self._vertices[used].tolist(), corners.reshape(-1, 3).tolist(), all_triangles=True
            )
        return self._trees[region]


def _collisions() -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for side in SIDES:
        arm, leg = f"arm.{side}", f"leg.{side}"
        pairs += product([f"hand.{side}", f"sleeve.{side}"], ["trunk", "head", "leg.L", "leg.R", other_side(arm)])
        pairs += [*product([f"low_leg.{side}"], ["trunk", "head", other_side(leg)]), (f"knee.{side}", other_side(leg))]
    return pairs


def _regions(points: Array, owners: Array, character: Character) -> dict[str, Array]:
    """Masks over the T-pose's points, by the bones that move them and by their place in the part's box."""
    rest = character.body.rest

    def owned(*roles: str) -> Array:
        return np.isin(owners, [INDEX[role] for role in roles])

    def box(mask: Array) -> Array:
        """Shares of the way to the left, to the back and up."""
        return ((points - points[mask].min(0)) / np.ptp(points[mask], axis=0)).T

    def along(axis: int, roles: list[str]) -> Array:
        """Zero at a limb's first joint, one at its second and two at its third."""
        levels = rest[[INDEX[role] for role in roles[:3]], axis]
        sign = np.sign(levels[2] - levels[0])
        return np.interp(sign * points[:, axis], sign * levels, (0, 1, 2))

    head, trunk = owned("head"), owned("hips", "spine", "chest", "shoulder.L", "shoulder.R")
    (left, back, up), (_, behind, _) = box(head), box(trunk)
    low, high = rest[[INDEX["thigh.L"], INDEX["upper_arm.L"]], 2]
    level = (points[:, 2] - low) / (high - low)
    regions = {"body": owners >= 0, "head": head, "trunk": trunk, "back": trunk & (level > 0.35)}
    regions |= {"crown": head & (up > 0.75), "back_of_head": head & (back > 0.7)}
    regions |= {"mouth": head & (back < 0.35) & (up < 0.45), "forehead": head & (back < 0.35) & (up > 0.55)}
    regions |= {"breast": trunk & (behind < 0.45) & (level > 0.6), "seat": trunk & (level < 0.2)}
    waist = trunk & (level > 0) & (level < 0.55)
    regions |= {"belly": waist & (behind < 0.45), "lower_back": waist & (behind > 0.55)}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        arm_roles = [f"{part}.{side}" for part in ("upper_arm", "forearm", "hand")]
        leg_roles = [f"{part}.{side}" for part in ("thigh", "shin", "foot", "toe")]
        arm, leg, reach, drop = owned(*arm_roles), owned(*leg_roles), along(0, arm_roles), along(2, leg_roles)
        out, pelvis = sign * points[:, 0], (trunk | leg) & (level > -0.1) & (level < 0.4)
        regions["seat"] |= leg & (drop < 0.45)
        own = {
            "cheek": head & (sign * (left - 0.5) > 0.15) & (back < 0.55) & (up < 0.55),
            "hip": pelvis & (out > 0.6 * out[pelvis].max()),
            "shoulder": (arm & (reach < 0.35)) | (trunk & (level > 0.85) & (out > 0.6 * rest[INDEX["upper_arm.L"], 0])),
            "arm": arm & (reach > 0.5),
            "sleeve": arm & (reach > 0.5) & (reach < 2),
            "hand": arm & (reach >= 2),
            "leg": leg,
            "thigh": leg & (drop > 0.2) & (drop < 1),
            "knee": leg & (abs(drop - 1) < 0.3),
            "low_leg": leg & (drop > 1),
            "foot": leg & ((drop >= 2) | owned(*leg_roles[2:])),
        }
        regions |= {f"{name}.{side}": mask for name, mask in own.items()}
    return regions
