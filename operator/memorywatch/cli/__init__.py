"""The command line. A command imports what it needs when it runs, so that --help stays quick."""

import click

from memorywatch import __version__
from memorywatch.cli.analyze import analyze
from memorywatch.cli.doctor import doctor
from memorywatch.cli.operator import operator


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def main() -> None:
    """Say why a container's memory is as it is, whether it will be killed, and what to do."""


main.add_command(analyze)
main.add_command(doctor)
main.add_command(operator)
