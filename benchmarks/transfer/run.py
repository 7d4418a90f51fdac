"""Print the transfer tables: python -m posewright.benchmarks.transfer.run RIGS_FOLDER MOCAP.npz"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...blender_addon.rig import Character
from ...core.body.body import CANONICAL, Body
from ...core.body.pose import Pose
from ...core.body.rotations import angle_between
from ...core.body.skeleton import INDEX, RELAXED, UP, HandShapes, sided
from ...core.body.stance import Stance
from ...core.fitting.fitter import Fit, Fitter
from ...core.fitting.originals import Original
from ...core.fitting.situation import Situation
from ...core.intent.facts.table import fact
from ...core.papers.proposal import proposed
from ...core.request import Options
from ...core.runtime import Runtime
from ...core.scene import Scene
from ...training.foundation.report import report
from ..rig_measures import listed, load
from .cases import FLOOR, Case, make_cases
from .mesh import Skin, Snapshot

METHODS = ("Rotation copy", "Network alone", "Solver alone", "Both")
_LIMBS = np.array([INDEX[role] for role in sided("upper_arm", "forearm", "thigh", "shin")])
_SOLIDS = {"crown": "head", "back_of_head": "head", "cheek": "head", "mouth": "head", "forehead": "head"}
_SOLIDS |= {"knee": "leg", "thigh": "leg", "hand": "arm"}

Figures = dict[str, list[float]]


def transferred(method: str, case: Case, body: Body, hands: HandShapes, runtime: Runtime) -> Fit:
    pose = proposed(case.pose[None], CANONICAL, body, runtime)[0] if method == "Network alone" else case.pose
    scene = Scene(body)
    options = Options(adapt=method in ("Solver alone", "Both"))
    fitter = Fitter(scene, options, runtime if method == "Both" else None)
    situation = Situation.of(scene, scene.moment(0), Stance(np.zeros(3), 0))
    return fitter.transfer([Original(pose, hands, case.facts)], [situation])[0]


def measure(
    character: Character, cases: list[Case], runtime: Runtime, methods: tuple[str, ...] = METHODS
) -> tuple[dict[str, Figures], Counter[str]]:
    """Each method's figures, with lengths in percent of the character's height, and the contacts out of reach."""
    skin = Skin(character)
    body = character.body
    figures: dict[str, Figures] = {method: defaultdict(list) for method in methods}
    beyond: Counter[str] = Counter()
    for case in cases:
        hands = transferred("Solver alone", case, CANONICAL, RELAXED, runtime).hands  # flat where a palm rests
        for method in methods:
            started = time.process_time()
            pose = transferred(method, case, body, hands, runtime).pose
            figures[method]["ms"].append(1e3 * (time.process_time() - started))
            character.write_pose(pose, hands=hands)
            posed = character.read_pose()
            snapshot = Snapshot(skin)
            if method == methods[0]:
                apart = [contact for contact in case.contacts if _out_of_reach(*contact, posed, body, skin, snapshot)]
                beyond.update(f"{region.split('.')[0]} on {patch.split('.')[0]}" for region, patch in apart)
            for name, value in _lengths(case, apart, snapshot):
                figures[method][name].append(100 * value / skin.height)
            for name, value in _angles(case, posed, body):
                figures[method][name].append(np.degrees(value))
    return figures, beyond


def _out_of_reach(region: str, patch: str, copy: Pose, body: Body, skin: Skin, snapshot: Snapshot) -> bool:
    """It needs a joint that the rig lacks, or a longer arm: to get past the head in a handstand, or to the patch."""
    part, _, side = region.partition(".")
    if part != "hand":
        return part == "knee" and f"shin.{side}" in body.missing
    joint = INDEX[f"upper_arm.{side}"]
    if patch == FLOOR:
        upside_down = copy.rotations[INDEX["chest"], 2, 2] < -0.7
        return bool(upside_down and skin.height - body.rest[joint, 2] > abs(body.rest[joint + 2] - body.rest[joint])[0])
    shoulder = copy.joints(body)[joint]
    return f"forearm.{side}" in body.missing or snapshot.distance(shoulder[None], patch) > skin.reach


def _lengths(case: Case, apart: list[tuple[str, str]], snapshot: Snapshot) -> Iterator[tuple[str, float]]:
    overlaps = snapshot.overlaps()
    yield "penetration", max(overlaps.values())
    yield "floor", abs(snapshot.lowest())
    for region, patch in case.contacts:
        if patch == FLOOR:
            error = abs(snapshot.lowest(region))
        else:  # a hand that is sunk into what it should touch is as wrong as one that hovers
            kind, dot, side = patch.partition(".")
            solid = _SOLIDS.get(kind, "trunk")
            error = max(snapshot.gap(region, patch), overlaps[region, solid + (dot + side) * (solid in ("leg", "arm"))])
        yield "beyond" if (region, patch) in apart else "contact", error


def _angles(case: Case, posed: Pose, body: Body) -> Iterator[tuple[str, float]]:
    wanted, made = (np.diff(joints, axis=0)[_LIMBS] for joints in (case.pose.joints(), posed.joints(body)))
    yield "drift", float(angle_between(wanted, made).mean())
    for foot in sided("foot"):
        if fact(f"{foot}=planted") in case.facts and foot not in body.missing:
            yield "sole", float(angle_between(posed.rotations[INDEX[foot]] @ UP, UP))


def _row(figures: Figures) -> dict[str, float]:
    def mean(name: str) -> float:
        return float(np.mean(figures[name] or np.nan))

    return {
        "Contact error": mean("contact"),
        "Penetration": mean("penetration"),
        "Out of reach": mean("beyond"),
        "Floor, worst": max(figures["floor"]),
        "Sole tilt": mean("sole"),
        "Drift": mean("drift"),
        "ms": float(np.median(figures["ms"])),
    }


def characters(folder: Path, only: list[str]) -> Iterator[tuple[str, Character]]:
    for file, rig in listed(folder).items():
        if rig["humanoid"] and (not only or any(word in file for word in only)):
            yield file, Character.of(load(folder / file))


def summarise(cases: list[Case], rigs: dict[str, tuple[dict[str, Figures], Counter[str]]]) -> None:
    pooled: dict[str, Figures] = {method: defaultdict(list) for method in METHODS}
    by_rig = {}
    for name, (figures, _) in rigs.items():
        by_rig |= {f"{name}, {method.lower()}": _row(figures[method]) for method in (METHODS[0], METHODS[-1])}
        for method, columns in figures.items():
            for column, values in columns.items():
                pooled[method][column] += values
    title = f"{len(cases)} poses with {sum(len(case.contacts) for case in cases)} contacts, on {len(rigs)} rigs"
    report({title: {method: _row(figures) for method, figures in pooled.items()}, "By rig": by_rig}, digits=2)
    print("\nOut of reach\n")
    for name, (_, beyond) in rigs.items():
        print(f"- {name}: {', '.join(f'{kind} {count}' for kind, count in beyond.most_common()) or 'none'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path, help="a folder of characters with its rigs.json")
    parser.add_argument("mocap", type=Path, help="from `posewright-train prepare mocap`")
    parser.add_argument("--poses", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[], help="parts of file names")
    flags = parser.parse_args()
    cases = make_cases(flags.mocap, flags.poses, flags.seed)
    runtime = Runtime(device="cpu")
    summarise(cases, {name: measure(rig, cases, runtime) for name, rig in characters(flags.rigs, flags.only)})


if __name__ == "__main__":
    main()
