from posewright.blender_addon.batch.plan import with_frames
from posewright.core.formats.prompt_list import Row


def rows(*frames, **fields):
    return [Row(number, "wave", frame, **fields) for number, frame in enumerate(frames, start=1)]


def frames(planned):
    return [None if row.error else row.frame for row in planned]


def test_rows_without_a_frame_follow_the_row_before_and_avoid_named_frames():
    assert frames(with_frames(rows(None, None, 50, None, 11), 1, 1, 10)) == [1, 21, 50, 60, 11]


def test_each_pose_of_a_row_takes_a_frame():
    assert frames(with_frames(rows(None, None, 9, 11), 3, 1, 1)) == [1, 4, 9, None]


def test_a_frame_is_taken_once_for_each_armature():
    planned = with_frames(rows(5, 5) + rows(5, None, armature="Other"), 1, 1, 1)
    assert frames(planned) == [5, None, 5, 6]
    assert "row 1" in planned[1].error


def test_a_bad_row_keeps_its_place():
    assert frames(with_frames([Row(1, "", error="Empty."), Row(2, "wave")], 1, 1, 1)) == [None, 2]


def test_no_key_lies_past_blenders_last_frame():
    assert frames(with_frames(rows(1_048_574, None), 1, 1, 1)) == [1_048_574, None]
