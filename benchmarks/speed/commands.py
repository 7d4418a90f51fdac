"""The commands, each as a whole process from a cold start."""

from collections.abc import Iterator
from pathlib import Path

from ...core.request import ENGINES
from . import inputs
from .measuring import Figure, posewright, python, scaling, shown, typical


def figures(folder: Path) -> Iterator[Figure]:
    out, prompts = folder / "poses.json", inputs.prompts(5)
    baseline = typical(lambda _: python("-c", "import torch"), range(3))
    yield Figure('Baseline: `python -c "import torch"`', shown(baseline))
    for engine in ENGINES:
        cold = typical(lambda p, e=engine: posewright("generate", p, "--engine", e, "--out", out), prompts)
        share = cold / baseline
        yield Figure(f"Cold `generate`, {engine}", f"{shown(cold)}: {share:.2f} of that", "at most 0.6", share <= 0.6)
    for suffix in "bvh", "png":
        seconds, _ = posewright("generate", *prompts, "--out", out.with_suffix(f".{suffix}"))
        yield Figure(f"`generate`, 5 prompts to .{suffix}", shown(seconds))
    small, large = (posewright("lift", inputs.keypoint_file(folder, count), "--out", out)[0] for count in (20, 200))
    yield scaling("`lift`, 20 and 200 people", small, large)

    blend = folder / "shot.blend"
    yield Figure("Cold `pose` to .blend", shown(posewright("pose", prompts[0], "--out", blend)[0]))
    yield Figure("Cold `pose` to a render", shown(posewright("pose", prompts[0], "--render", folder / "a.png")[0]))
    (small, few), (large, many) = (
        posewright("pose", "--prompts", inputs.prompt_file(folder, count), "--out", blend) for count in (100, 1000)
    )
    yield scaling("`pose`, 100 and 1,000 prompts to keys", small, large)
    yield Figure("Their peak memory, keys included", f"{few:.0f} MB, {many:.0f} MB", "flat", many < 1.15 * few)
