"""Where the `posewright` command starts, before numpy is imported."""

import sys

from .core.worker.bootstrap import use_one_blas_thread


def main() -> int:
    use_one_blas_thread()
    from . import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
