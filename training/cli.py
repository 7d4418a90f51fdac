"""`posewright-train VERB SUBJECT [flags]`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, get_type_hints

from ..core.errors import PosewrightError
from ..core.formats.files import check_room

COMMANDS: dict[str, dict[str, str]] = {
    "prepare": {
        "examples": "direct.examples:prepare",
        "library": "direct.library:prepare",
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


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, without the long list of flags."""
        self.exit(2, f"{message[0].upper()}{message[1:]}: see `{self.prog} --help`.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="posewright-train", description="Make and measure Posewright's models.")
    verbs = parser.add_subparsers(dest="verb", required=True)
    for verb, subjects in COMMANDS.items():
        chooser = verbs.add_parser(verb, help=", ".join(subjects))
        chooser.add_argument("subject", choices=list(subjects))
        chooser.add_argument("flags", nargs=argparse.REMAINDER, help="see SUBJECT --help").required = False
    chosen = parser.parse_args(arguments)
    try:
        _run(chosen.verb, chosen.subject, chosen.flags)
    except ModuleNotFoundError as error:
        return _fail(f"Training needs the package {error.name}: install posewright[train].")
    except OSError as error:
        return _fail(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
    except PosewrightError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("This computer is out of memory: ask for less at once.")
    except KeyboardInterrupt:
        return _fail("Stopped. The files written so far are whole.", 130)
    return 0


def _run(verb: str, subject: str, flags: Sequence[str]) -> None:
    from .foundation.config import add_flags, from_flags

    module, name = COMMANDS[verb][subject].split(":")
    command = getattr(import_module(f".{module}", __package__), name)
    kind = get_type_hints(command)["config"]
    parser = _Parser(prog=f"posewright-train {verb} {subject}", description=command.__doc__)
    add_flags(parser, kind)
    config = from_flags(kind, vars(parser.parse_args(flags)))
    _check_outputs(verb, vars(config))
    command(config)


def _check_outputs(verb: str, flags: dict[str, Any]) -> None:
    """Before the work, which may take hours. `prepare` writes a file, and the other verbs write into folders."""
    written = ("out", "run") if verb == "train" else ("out",)
    for path in (flags[name] for name in written if flags.get(name)):
        if path.exists() and path.is_dir() == (verb == "prepare"):
            raise PosewrightError(f"Cannot write {path}: it is {'a' if path.is_dir() else 'not a'} folder.")
        check_room(path)
    given = [part for value in flags.values() for part in (value if isinstance(value, tuple) else (value,))]
    paths = [part.resolve() for part in given if isinstance(part, Path)]
    if verb == "prepare" and paths.count(flags["out"].resolve()) > 1:
        raise PosewrightError(f"{flags['out']} is an input: choose another --out.")


def _fail(message: str, status: int = 1) -> int:
    print(message, file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
