"""The sidebar: one simple panel, and the rest in closed sub-panels."""

from . import choosing, editing, exchange, main, rig, sequence

CLASSES = (
    sequence.POSEWRIGHT_UL_steps,
    main.POSEWRIGHT_PT_main,
    choosing.POSEWRIGHT_PT_variations,
    editing.POSEWRIGHT_PT_edit,
    editing.POSEWRIGHT_PT_acting,
    editing.POSEWRIGHT_PT_fitting,
    sequence.POSEWRIGHT_PT_sequence,
    choosing.POSEWRIGHT_PT_history,
    exchange.POSEWRIGHT_PT_library,
    exchange.POSEWRIGHT_PT_copy,
    rig.POSEWRIGHT_PT_rig,
)
"""In the order in which they appear."""
