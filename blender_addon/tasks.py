"""Operators that wait for the worker: at a stretch for a script, and between redraws for a click."""

import math
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any, ClassVar

import bpy

from ..core.errors import PosewrightError
from ..core.request import Request, Result
from ..core.worker.client import Job
from . import preferences

Steps = Generator[Request | float | None, list[Result], None]
"""An operator's work. It yields a request and is sent the results, or it offers a pause: None before a short piece
of work, and its progress before a long one.

The scene may change while a request is out, so nothing from before one is used after it. In a pause the user can only
move the view or cancel, which closes the generator.
"""

_TICK = 0.005
_BEFORE_SHORT = 0.015
_BEFORE_LONG = 0.004
"""Seconds of work after which a pause is taken. Each costs a redraw."""
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}


class Task:
    """Steps under way. There is at most one."""

    running: ClassVar["Task | None"] = None

    def __init__(self, steps: Steps) -> None:
        cancel("The request was replaced by a newer one.")
        Task.running = self
        self._steps = steps
        self._job: Job | None = None
        self._objects: set[int] = set()
        self._timer: bpy.types.Timer | None = None
        self.progress = 0.0
        self.editing = False
        """Whether it is in a pause, when the scene may be half changed."""
        self.committed = False
        """Whether Esc comes too late."""
        self.cancelled = ""

    def advance(self, wait: float = 0.0) -> bool:
        """Do the next step if its results are there. Says whether the work is finished."""
        try:
            results: Any = None
            if self._job:
                done = self._job.poll(wait)
                self.progress = self._job.progress
                if not done:
                    return False
                results = self._job.results
                self._job = None
            self._work(results)
        except StopIteration:
            self.end()
            return True
        except BaseException:
            self.end()
            raise
        return False

    def _work(self, results: Any) -> None:
        """Up to a request, or to the first pause that is due."""
        if self.editing and not self._objects <= _objects():  # Their bones would now be dangling pointers.
            raise PosewrightError("An object was removed by a script before the pose was ready.")
        # An operator holds back the events of one window only, and nothing may be edited in a pause.
        start = time.perf_counter() if len(bpy.context.window_manager.windows) < 2 else math.inf
        self.editing = True
        while True:
            step = self._steps.send(results)
            results = None
            if isinstance(step, Request):
                self._job = preferences.worker().submit(step)
                self.editing = False
                return
            self.progress = step or self.progress
            if time.perf_counter() - start > (_BEFORE_SHORT if step is None else _BEFORE_LONG):
                self._objects = _objects()
                return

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
        with suppress(ReferenceError):  # there may be nothing left to restore
            self._steps.close()


def _objects() -> set[int]:
    return {obj.session_uid for obj in bpy.data.objects}


def cancel(reason: str) -> None:
    if task := Task.running:
        task.cancelled = reason
        task.end()


def to_the_end(work: Iterator[float]) -> Steps:
    """Work that must not be left half done: if the task is closed, the rest is done at once."""
    assert Task.running
    Task.running.committed = True
    try:
        for progress in work:  # noqa: UP028 (`yield from` would close it too)
            yield progress
    finally:
        deque(work, maxlen=0)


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


@bpy.app.handlers.persistent
def cancel_for_save(*_: Any) -> None:
    if Task.running and Task.running.editing:
        cancel("The request was cancelled by saving the file.")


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
        task = self.begin()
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
        self._task = self.begin()
        if outcome := self._advance():
            return outcome
        self._task.tick_in(context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and Task.running is self._task and not self._task.committed:
            cancel("The request was cancelled.")
        if self._task.cancelled:
            self.report({"INFO"}, self._task.cancelled)
            self.cancel(_context)
            return {"CANCELLED"}
        if event.type == "TIMER" and (outcome := self._advance()):
            return outcome
        navigating = event.type in _NAVIGATION and not (event.ctrl or event.alt)
        return {"RUNNING_MODAL" if self._task.editing and not navigating else "PASS_THROUGH"}

    def cancel(self, _context: bpy.types.Context) -> None:
        self._task.end()
        self._task.stop_ticking()
        redraw_sidebars()

    def warn(self, *warnings: str) -> None:
        for warning in dict.fromkeys(warnings):
            self.report({"WARNING"}, warning)

    def begin(self) -> Task:
        return Task(self.steps())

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
