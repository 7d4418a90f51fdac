"""Operators that wait for the worker: at a stretch for a script, and between redraws for a click."""

from collections.abc import Generator
from typing import Any, ClassVar

import bpy

from ..core.errors import PosewrightError
from ..core.request import Request, Result
from ..core.worker.client import Job
from ..core.worker.messages import encode
from . import preferences

Steps = Generator[Request | float, list[Result], None]
"""An operator's work. It yields a request and is sent the results, or it yields its progress while it edits the scene.

The scene may change while a request is out, so nothing from before one is used after it. It is closed if it is
cancelled.
"""

_TICK = 0.01


class Task:
    """Steps under way. There is at most one."""

    running: ClassVar["Task | None"] = None
    _answers: ClassVar[dict[bytes, list[Result]]] = {}
    """Adjust Last Operation runs an operator again, and a changed slider needs no new answer."""

    def __init__(self, steps: Steps, repeating: bool = False) -> None:
        cancel("The request was replaced by a newer one.")
        Task.running = self
        if not repeating:
            Task._answers.clear()
        self._steps = steps
        self._job: Job | None = None
        self._asked = b""
        self._timer: bpy.types.Timer | None = None
        self.progress = 0.0
        self.editing = False
        """Whether the scene is half changed, so that the user has to wait."""
        self.cancelled = ""

    def advance(self, wait: float = 0.0) -> bool:
        """Do the next step if its results are there. Says whether the work is finished."""
        try:
            results: Any = None
            if self._job:
                done, self.progress = self._job.poll(wait), self._job.progress
                if not done:
                    return False
                results, self._job = self._job.results, None
                Task._answers[self._asked] = results
            step = self._steps.send(results)
            while isinstance(step, Request) and encode(step) in Task._answers:
                step = self._steps.send(Task._answers[encode(step)])
            self.editing = not isinstance(step, Request)
            if isinstance(step, Request):
                self._asked, self._job = encode(step), preferences.worker().submit(step)
            else:
                self.progress = step
        except StopIteration:
            self.end()
            return True
        except BaseException:
            self.end()
            raise
        return False

    def tick_in(self, window: bpy.types.Window) -> None:
        self._timer = bpy.context.window_manager.event_timer_add(_TICK, window=window)

    def stop_ticking(self) -> None:
        if self._timer:
            bpy.context.window_manager.event_timer_remove(self._timer)
        self._timer = None

    def end(self) -> None:
        if Task.running is self:
            Task.running = None
        if self._job:
            self._job.cancel()
        self._steps.close()


def cancel(reason: str) -> None:
    if task := Task.running:
        task.cancelled = reason
        task.end()


def shut_down() -> None:
    """Blender drops a running operator without a word when its class is unregistered."""
    if task := Task.running:
        task.stop_ticking()
    cancel("The request was cancelled by disabling the add-on.")


@bpy.app.handlers.persistent
def cancel_for_undo(*_: Any) -> None:
    cancel("The request was cancelled by undo.")


@bpy.app.handlers.persistent
def cancel_for_load(*_: Any) -> None:
    cancel("The request was cancelled by opening a file.")


def redraw_sidebars() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type == "UI":
                    region.tag_redraw()


class TaskOperator(bpy.types.Operator):
    """Subclasses write `steps`. A PosewrightError becomes the operator's one message."""

    bl_options = {"REGISTER", "UNDO"}
    inherits: ClassVar[tuple[str, ...] | None] = None
    """The properties that a click takes from the panel; by default all that the panel has."""

    def steps(self) -> Steps:
        raise NotImplementedError

    def execute(self, _context: bpy.types.Context) -> set[str]:
        task = Task(self.steps(), self.options.is_repeat)
        try:
            while not task.advance(wait=0.1):
                pass
        except PosewrightError as error:
            return self._failed(str(error))
        return {"FINISHED"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.take_settings(context)
        return self.start(context)

    def take_settings(self, context: bpy.types.Context) -> None:
        """Fill the properties that the caller left unset from the panel."""
        settings = context.scene.posewright
        shared = set(self.properties.bl_rna.properties.keys()) & set(settings.bl_rna.properties.keys())
        for name in self.inherits or shared - {"rna_type", "name"}:
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(settings, name))

    def start(self, context: bpy.types.Context) -> set[str]:
        if bpy.app.background or not context.window:
            return self.execute(context)
        self._task = Task(self.steps())
        if outcome := self._advance():
            return outcome
        self._task.tick_in(context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and Task.running is self._task:
            cancel("The request was cancelled.")
        if self._task.cancelled:
            self.report({"INFO"}, self._task.cancelled)
            self.cancel(_context)
            return {"CANCELLED"}
        if event.type == "TIMER" and (outcome := self._advance()):
            return outcome
        return {"RUNNING_MODAL" if self._task.editing else "PASS_THROUGH"}

    def cancel(self, _context: bpy.types.Context) -> None:
        self._task.end()
        self._task.stop_ticking()
        redraw_sidebars()

    def _advance(self) -> set[str] | None:
        before = Task.running and self._task.progress
        try:
            return {"FINISHED"} if self._task.advance() else None
        except PosewrightError as error:
            return self._failed(str(error))
        finally:
            if Task.running is not self._task:
                self.cancel(bpy.context)
            elif self._task.progress != before or not self._task._timer:
                redraw_sidebars()

    def _failed(self, message: str) -> set[str]:
        self.report({"ERROR"}, message)
        return {"CANCELLED"}
