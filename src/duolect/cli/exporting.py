"""The command that writes a model for other programs."""

from duolect.cli import options

COMMANDS: tuple[options.Command, ...] = ()
