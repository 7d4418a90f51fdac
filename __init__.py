"""Posewright: type a sentence and your character takes that pose."""


def register() -> None:
    from .blender_addon import registration

    registration.register(_command)


def unregister() -> None:
    from .blender_addon import registration

    registration.unregister()


def _command(arguments: list[str], model: str, device: str) -> int:
    """`blender -c posewright ...`"""
    from . import cli

    return cli.main(arguments, model, device)
