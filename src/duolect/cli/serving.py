"""The command that serves models."""

from duolect.cli import options

COMMANDS: tuple[options.Command, ...] = ()
