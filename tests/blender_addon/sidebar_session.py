"""Run by test_sidebar.py inside Blender. Each `yield` hands control back to the event loop."""

import os
import signal
import sys
import traceback

import bpy
import numpy as np
from bl_ext.user_default.posewright.blender_addon import panels, preferences, tasks, thumbnails

ops = bpy.ops.posewright


def joints():
    bpy.context.view_layer.update()
    return np.array([bone.head for bone in bpy.context.object.pose.bones])


def click(operator):
    assert operator("INVOKE_DEFAULT", True) == {"RUNNING_MODAL"}
    while bpy.context.window.modal_operators:
        yield


def open_every_panel():
    """Returns the set that collects the panels as they are drawn."""
    drawn = set()
    for panel in (cls for cls in panels.CLASSES if issubclass(cls, panels.base.SubPanel)):
        bpy.utils.unregister_class(panel)
        panel.bl_options = set()
        bpy.utils.register_class(panel)
        panel.append(lambda self, _: drawn.add(self.bl_label))
    return drawn


def session():
    drawn, area = open_every_panel(), bpy.context.area
    area.spaces.active.show_region_ui = True
    while "History" not in drawn:
        yield
        sidebar = next(region for region in area.regions if region.type == "UI")
        if sidebar.active_panel_category != "UNSUPPORTED":
            sidebar.active_panel_category = "Posewright"
        area.tag_redraw()

    ops.add_mannequin("EXEC_DEFAULT", True)
    settings, rest = bpy.context.scene.posewright, joints()
    settings.prompt, settings.seed, settings.count = "kneeling", 5, 2
    yield from click(ops.generate)
    clicked = joints()
    assert np.abs(clicked - rest).max() > 0.3

    bpy.ops.ed.undo()
    assert np.allclose(joints(), rest), "one undo takes a pose back"
    ops.generate(prompt="kneeling", seed=5)
    assert np.allclose(joints(), clicked, atol=1e-3), "a click gives what a script gives"

    settings = bpy.context.scene.posewright
    settings.prompt = "dancing"
    ops.add_step()
    yield from click(ops.variations)
    while not all(thumbnails.icon(record) for record in settings.variations):
        yield
    yield from click(ops.sequence)
    assert bpy.context.object.animation_data.action

    os.kill(preferences.worker().pid, signal.SIGSTOP)
    waiting = click(ops.generate)
    for _ in range(5):
        yield next(waiting)
    assert tasks.Task.running, "the event loop goes on while the worker hangs"
    bpy.ops.preferences.addon_disable(module=preferences.ADDON)
    yield from waiting
    assert preferences.worker().pid is None
    print("session complete")


def step(steps=session()):  # noqa: B008
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    try:
        with bpy.context.temp_override(window=window, area=area):
            next(steps)
        return 0.05
    except StopIteration:
        pass
    except Exception:
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(0)


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(step, first_interval=0.5)
