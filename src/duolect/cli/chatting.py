"""The commands of a chatbot."""

from duolect.cli import options

COMMANDS: tuple[options.Command, ...] = ()
