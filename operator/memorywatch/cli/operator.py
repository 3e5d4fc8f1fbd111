from typing import Any

import click

from memorywatch.cli.common import Failure
from memorywatch.cli.connection import prometheus_options, prometheus_settings


def _names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def _address(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, int] | None:
    if not text:
        return None
    host, _colon, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise click.BadParameter("write it as HOST:PORT, or :PORT for all addresses")
    return host.strip("[]"), int(port)


@click.command(epilog="Example: memorywatch operator --prometheus-url http://localhost:9090")
@prometheus_options
@click.option("--namespaces", metavar="A,B", multiple=True, callback=_names, help="Serve only these. [default: all]")
@click.option(
    "--trusted-namespaces",
    metavar="A,B",
    multiple=True,
    callback=_names,
    help="Where a watch may use scrapeJob. [default: the operator's own]",
)
@click.option("--listen-address", metavar="HOST:PORT", callback=_address, help="Serve /metrics, /healthz and /readyz.")
@click.option(
    "--log-level", type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False), default="info"
)
@click.option("--log-format", type=click.Choice(["plain", "json"], case_sensitive=False), default="plain")
def operator(
    namespaces: list[str],
    trusted_namespaces: list[str],
    listen_address: tuple[str, int] | None,
    log_level: str,
    log_format: str,
    **connection: Any,
) -> None:
    """Run the operator, as its pod's service account or with KUBECONFIG."""
    import asyncio

    from memorywatch.controller.logs import configure_logs
    from memorywatch.controller.wiring import Operator, OperatorSettings
    from memorywatch.sources.errors import SourceError

    prometheus = prometheus_settings(connection)
    if not prometheus.url:
        raise Failure("--prometheus-url is required")
    configure_logs(log_level, log_format)
    try:
        asyncio.run(Operator(OperatorSettings(prometheus, namespaces, trusted_namespaces, listen_address)).run())
    except (SourceError, OSError) as error:
        raise Failure(error) from None
