"""The commands that bring a published model in."""

from duolect.cli import options

COMMANDS: tuple[options.Command, ...] = ()
