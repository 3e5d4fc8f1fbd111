from typing import Any

import click

from memorywatch.cli.cluster import cluster_options, surveying
from memorywatch.cli.reporting import EXIT_CODES, Reporter, report_options


@click.command(epilog=f"{EXIT_CODES}\n\nExample: memorywatch scan deploy/cert-manager -n cert-manager --at 8h")
@report_options
@cluster_options
def scan(output: str, fail_on: str | None, **options: Any) -> None:
    """Diagnose a workload, a namespace or a cluster.

    It only reads, and needs nothing installed in the cluster. KIND is deploy, sts, ds or pod. Without
    --prometheus-url it finds the cluster's Prometheus, Thanos, Mimir or VictoriaMetrics Service.
    """
    reporter = Reporter(output)
    with surveying(options) as (at, workloads):
        for workload, histories, refusal in workloads:
            for history in histories:
                reporter.judge(history, at)
            if refusal:
                reporter.give_up(workload.targets, refusal)
    reporter.finish(at, fail_on)
