import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command(epilog='Example: eval "$(memorywatch completion bash)"')
@click.argument("shell", type=click.Choice(list(_SHELLS), case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags in a shell."""
    click.echo(_SHELLS[shell](context.find_root().command, {}, "memorywatch", "_MEMORYWATCH_COMPLETE").source())
