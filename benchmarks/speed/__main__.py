"""python -m posewright.benchmarks.speed [SECTION ...] prints one Markdown table. Run it on an idle machine."""

import argparse
import importlib
import os
import platform
import tempfile
import time
from pathlib import Path

from ...core.worker.bootstrap import use_one_blas_thread

SECTIONS = ("commands", "models", "blender", "memory", "training")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (all)")
    sections = parser.parse_args().sections or SECTIONS
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()}")
    use_one_blas_thread()  # for the baselines too
    threads = os.environ.get("OMP_NUM_THREADS", "all")
    print(f"{platform.platform()}, Python {platform.python_version()}, {os.cpu_count()} cores, threads: {threads}\n")
    print("| What | Measured | Target | |\n|---|---|---|---|", flush=True)
    start = time.perf_counter()
    for section in sections:
        with tempfile.TemporaryDirectory() as folder:
            for figure in importlib.import_module(f".{section}", __package__).figures(Path(folder)):
                print(figure, flush=True)
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.", flush=True)


if __name__ == "__main__":
    main()
