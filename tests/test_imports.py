"""The import rules between the folders, read from the source."""

import ast
import importlib.util
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BLENDER = ("bpy", "bpy_extras", "bmesh", "mathutils", "gpu", "blf")
RUNTIMES = ("torch", "onnxruntime", "tokenizers", "fasttext")
FORBIDDEN = {
    "core": (*BLENDER, "posewright.blender_addon", "posewright.training", "pickle"),
    "training": (*BLENDER, "posewright.blender_addon"),
    "blender_addon": (
        *RUNTIMES,
        *(f"posewright.{name}" for name in ("training", "core.pipeline", "core.runtime", "core.networks")),
        *(f"posewright.core.{name}" for name in ("solver", "contacts", "intent", "generators", "fitting")),
        "threading",
        "socket",
    ),
}
# A part of one of these imports only from the parts before it.
LAYERS = {
    "core": (
        *("errors", "gradual", "limits", "body", "solver", "contacts", "intent"),
        *("notes", "generated", "scene", "jobs", "request"),
        *("networks", "runtime", "rigs", "formats"),
        *("perception", "papers", "generators", "fitting", "pipeline", "worker", "batch"),
    ),
    "": ("core", "blender_addon", "training", "packager", "cli", "benchmarks"),
}


def imports(file):
    """Absolute names of what a file imports, at any depth."""
    package = ".".join(("posewright", *file.relative_to(ROOT).parent.parts))
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def importers(folder, names):
    return {
        file.relative_to(ROOT).as_posix()
        for file in (ROOT / folder).rglob("*.py")
        if any(f"{found}.".startswith(f"{name}.") for found in imports(file) for name in names)
    }


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_a_folder_imports_only_what_it_may(folder):
    assert not importers(folder, FORBIDDEN[folder])


def dependencies(folder):
    """For each module or package in a folder, the others there that it imports."""
    prefix = ".".join(filter(None, ("posewright", folder))) + "."
    parts = {
        path.stem: path
        for path in (ROOT / folder).glob("[!_.]*")
        if path.suffix == ".py" or (path / "__init__.py").exists()
    }
    graph = {}
    for part, path in parts.items():
        found = (name for file in ([path] if path.is_file() else path.rglob("*.py")) for name in imports(file))
        used = {name.removeprefix(prefix).partition(".")[0] for name in found if name.startswith(prefix)}
        graph[part] = used & parts.keys() - {part}
    return graph


@pytest.mark.parametrize("folder", LAYERS)
def test_the_layers_import_one_way(folder):
    order, graph = LAYERS[folder], dependencies(folder)
    assert set(graph) == set(order), "every part has its place"
    assert [(part, used) for part in order for used in graph[part] if order.index(used) > order.index(part)] == []


def test_the_add_on_has_no_import_cycle_and_its_rooms_are_in_order():
    graph = dependencies("blender_addon")
    TopologicalSorter(graph).prepare()  # raises CycleError
    assert "operators" in graph["panels"]
    assert "settings" in graph["operators"]


def test_core_imports_torch_only_for_networks_and_their_runtime():
    assert not [file for file in importers("core", ["torch"]) if not file.startswith(("core/networks", "core/runtime"))]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_the_package_imports_itself_relatively(folder):
    """As an extension it is called bl_ext.REPOSITORY.posewright."""
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("posewright") for alias in node.names), file
            elif isinstance(node, ast.ImportFrom):
                assert node.level or not node.module.startswith("posewright"), file


def test_enabling_the_add_on_loads_no_model_and_starts_no_process():
    script = f"""
import sys, bpy, posewright
started = []
sys.addaudithook(lambda event, arguments: event == "subprocess.Popen" and started.append(arguments))
posewright.register()
print("found", started, [name for name in {RUNTIMES} if name in sys.modules])
posewright.unregister()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "found [] []" in done.stdout
