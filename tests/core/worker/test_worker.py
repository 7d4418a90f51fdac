import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.errors import PosewrightError
from posewright.core.generated import Generated
from posewright.core.jobs import Apply, Edit, FollowUp, Generate, Inbetween, Lift, MoreLike, Retarget, Variations
from posewright.core.request import Options, Request
from posewright.core.scene import Moment, Scene
from posewright.core.worker import client, messages
from posewright.core.worker.client import Worker

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, /proc or a shell script")


def echo(count=1):
    """A request that needs no model: its poses come back as they are."""
    return Request([Apply(Generated(Pose.rest(), f"pose é {index}", index, "direct")) for index in range(count)])


def works(worker):
    return [result.generated.prompt for result in worker.run(echo(2))] == ["pose é 0", "pose é 1"]


def ends(pid):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        try:
            status = Path(f"/proc/{pid}/status").read_text()
            if "zombie" in status and "Threads:\t1\n" in status:
                return True
        except OSError:
            return True
        time.sleep(0.02)
    return False


def launcher(folder, body):
    path = folder / "my pythön"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def worker():
    with Worker() as worker:
        yield worker


def test_every_field_of_a_request_survives_the_pipe():
    pose = Pose.rest().raised(0.25)
    draw = Generate("wave", 3, 1, 4)
    made = Generated(pose, "a", 1, "direct")
    jobs = [FollowUp(draw), Inbetween(draw, Generate("bow"), 0.25), Apply(made), Lift(np.ones((17, 3)), "a"), Edit()]
    jobs += [Retarget(pose[None], CANONICAL, [("fist", "ok")]), Variations(draw, 2, True), MoreLike(made, 2)]
    scene = Scene(CANONICAL.scaled(2), [Moment(pose, look_at=np.ones(3))], np.float32(0.5), 0.4)
    options = Options(False, ("hips",), ("foot.L",), True, 0.5, 0.7, ("fist", None))
    sent = Request(jobs, "keypoints", scene, options, "ü\n", "cpu")
    got = messages.decode(messages.encode(sent))
    assert messages.encode(got) == messages.encode(sent)
    assert np.array_equal(got.scene.moments[0].pose.root, pose.root)
    assert (got.options, got.jobs[0].change, got.jobs[5].hands) == (options, draw, (("fist", "ok"),))


@linux_only
def test_it_starts_on_demand_stays_warm_and_ends_when_closed(worker):
    assert worker.pid is None
    assert works(worker)
    pid = worker.pid
    assert works(worker)
    assert worker.run(Request([])) == []
    assert worker.pid == pid
    worker.close()
    assert ends(pid)


def test_polling_reports_progress_on_more_than_a_pipe_holds(worker):
    job = worker.submit(echo(400))
    seen = [job.progress]
    while not job.poll(0.01):
        seen.append(job.progress)
    assert seen == sorted(seen)
    assert any(0 < progress < 1 for progress in seen)
    assert [result.generated.seed for result in job.results] == list(range(400))


def test_a_worker_killed_in_mid_request_gives_one_sentence_and_restarts(worker):
    job = worker.submit(echo(1000))
    while not job.received:
        job.poll(0.01)
    os.kill(worker.pid, signal.SIGTERM)
    with pytest.raises(PosewrightError, match="stopped unexpectedly"):
        list(job.drain())
    assert works(worker)


@linux_only
def test_a_worker_killed_while_idle_restarts_unnoticed(worker):
    assert works(worker)
    pid = worker.pid
    os.kill(pid, signal.SIGKILL)
    assert ends(pid)
    assert works(worker)


@linux_only
def test_a_hung_worker_blocks_nothing_and_times_out(worker, monkeypatch):
    assert works(worker)
    pid = worker.pid
    os.kill(pid, signal.SIGSTOP)
    job = worker.submit(echo(400))
    assert not job.poll()
    with monkeypatch.context() as patch:
        patch.setattr(client, "SILENCE_TIMEOUT", 0.2)
        with pytest.raises(PosewrightError, match="hung"):
            list(job.drain())
    assert ends(pid)
    assert works(worker)


@pytest.mark.parametrize("cancel", [lambda worker, job: job.cancel(), lambda worker, job: works(worker)])
def test_cancelling_or_a_new_request_ends_a_job(worker, cancel):
    job = worker.submit(echo(400))
    cancel(worker, job)
    with pytest.raises(PosewrightError, match="cancelled"):
        job.poll()
    assert works(worker)


def test_an_abandoned_stream_leaves_nothing_for_the_next_request(worker):
    next(worker.stream(echo(400)))
    assert works(worker)


def test_a_failed_request_leaves_the_worker_warm(worker, tmp_path):
    assert works(worker)
    pid = worker.pid
    with pytest.raises(PosewrightError, match="does not exist"):
        worker.run(replace(echo(), model=str(tmp_path / "gone")))
    assert works(worker)
    assert worker.pid == pid


def test_a_fault_is_reported_when_stderr_leads_nowhere():
    """That is what a child gets from a Windows program without a console."""
    script = """
from posewright.core.errors import PosewrightError
from posewright.core.request import Request
from posewright.core.jobs import Apply
from posewright.core.worker.client import Worker
try:
    Worker().run(Request([Apply(None)]))
except PosewrightError as error:
    print(error)
"""
    read, write = os.pipe()
    os.close(read)
    with os.fdopen(write, "wb") as nowhere:
        done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=nowhere, text=True)
    assert done.stdout.startswith("The worker failed with AttributeError")


@linux_only
def test_noise_on_stdout_is_ignored(tmp_path):
    noise = "import os, threading, time; t = threading.Thread(daemon=True, target=lambda: "
    noise += "[(os.write(1, b'no newline'), time.sleep(0.001)) for _ in range(300)]); t.start()"
    run = "import runpy, sys; sys.argv = sys.argv[2:]; runpy.run_path(sys.argv[0], run_name='__main__')"
    script = f'printf "banner\\n\\377 half a line"; exec "{sys.executable}" -c "{noise}; {run}" "$@"'
    with Worker(launcher(tmp_path, script)) as worker:
        assert len(worker.run(echo(400))) == 400


@linux_only
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("exit 1", "ended at once"),
        ("exec sleep 60", "does not answer"),
        ("exec yes", "does not answer"),
        (f'exec "{sys.executable}" -S "$@"', "lacks numpy"),
    ],
)
def test_a_wrong_python_is_named_with_the_reason(tmp_path, monkeypatch, body, reason):
    if reason == "does not answer":
        monkeypatch.setattr(client, "START_TIMEOUT", 0.2)
    with Worker(launcher(tmp_path, body)) as worker, pytest.raises(PosewrightError, match=f"my pythön: .*{reason}"):
        worker.run(echo())
    assert worker.pid is None


def test_a_python_that_is_no_program_is_named(tmp_path):
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(PosewrightError, match=path.name):
            Worker(str(path)).run(echo())


@linux_only
def test_it_opens_no_socket_and_keeps_no_telemetry(worker, tmp_path, monkeypatch):
    """onnxruntime would store a device identifier in the home folder, and upload events."""
    for name in "ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "XDG_DATA_HOME", "CI":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert worker.run(Request([Generate("a skier")], "keypoints", device="cpu"))
    assert not list(tmp_path.iterdir())
    opened = [link for link in Path(f"/proc/{worker.pid}/fd").iterdir() if int(link.name) > 2]
    assert opened
    assert not any(str(link.readlink()).startswith("socket:") for link in opened)


@linux_only
def test_it_does_not_outlive_a_killed_parent():
    script = "from posewright.core.worker.client import Worker; w = Worker(); w.start(); print(w.pid); input()"
    with subprocess.Popen([sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    assert ends(pid)
