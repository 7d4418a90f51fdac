"""`posewright-train VERB SUBJECT [flags]`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import get_type_hints

from ..core.errors import PosewrightError

COMMANDS: dict[str, dict[str, str]] = {
    "prepare": {
        "examples": "direct.examples:prepare",
        "mocap": "data.mocap:prepare",
        "photographs": "data.photographs:prepare",
        "vectors": "wgan.vectors:train",
    },
    "train": {
        "direct": "direct.recipe:train",
        "reader": "direct.reader:train",
        "flow": "direct.flow:train",
        "lifter": "lifting.train:train",
        "martinez": "lifting.train:train_martinez",
        "style": "style:train",
        "transfer": "transfer.train:train",
        "wgan": "wgan.train:train",
    },
    "evaluate": {
        "phrasebook": "direct.preview:preview",
        "lifter": "lifting.evaluate:evaluate",
        "transfer": "transfer.train:evaluate",
        "wgan": "wgan.evaluate:evaluate",
    },
    "export": {
        "reader": "direct.reader:export_run",
        "flow": "direct.flow:export_run",
        "lifter": "lifting.train:export_run",
        "style": "style:export_run",
        "transfer": "transfer.train:export_run",
        "wgan": "wgan.train:export_run",
        "wgan-weights": "wgan.reference:convert",
    },
}
"""Each entry is `module:function` inside this package. The function's argument `config` is a dataclass of its flags."""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="posewright-train", description="Make and measure Posewright's models.")
    verbs = parser.add_subparsers(dest="verb", required=True)
    for verb, subjects in COMMANDS.items():
        chooser = verbs.add_parser(verb, help=", ".join(subjects))
        chooser.add_argument("subject", choices=list(subjects))
        chooser.add_argument("flags", nargs=argparse.REMAINDER, help="see SUBJECT --help")
    chosen = parser.parse_args(arguments)
    try:
        _run(chosen.verb, chosen.subject, chosen.flags)
    except ModuleNotFoundError as error:
        return _fail(f"Training needs the package {error.name}: install posewright[train].")
    except OSError as error:
        return _fail(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
    except PosewrightError as error:
        return _fail(str(error))
    return 0


def _run(verb: str, subject: str, flags: Sequence[str]) -> None:
    from .foundation.config import add_flags, from_flags

    module, name = COMMANDS[verb][subject].split(":")
    command = getattr(import_module(f".{module}", __package__), name)
    config = get_type_hints(command)["config"]
    parser = argparse.ArgumentParser(prog=f"posewright-train {verb} {subject}", description=command.__doc__)
    add_flags(parser, config)
    command(from_flags(config, vars(parser.parse_args(flags))))


def _fail(message: str) -> int:
    print(message, file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
