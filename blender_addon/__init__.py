"""The Blender side: panel, operators, rigs and the batch command."""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
