"""Where the `posewright` command starts, before numpy is imported."""

import sys

from .core.worker.bootstrap import use_one_blas_thread


def main() -> int:
    use_one_blas_thread()
    from . import cli

    code = cli.main()
    if "bpy" in sys.modules:
        from .blender_addon.compat import leave_before_a_crash

        leave_before_a_crash(code)
    return code


if __name__ == "__main__":
    sys.exit(main())
