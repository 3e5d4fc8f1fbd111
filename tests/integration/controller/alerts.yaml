# For `promtool test rules`, on the rules of a release named memorywatch in the namespace monitoring.
rule_files: [rules.yaml]
tests:
  - name: Watches that overlap raise one alert, which outlasts a restart and then ends. Info raises none
    interval: 1m
    input_series:
      - series: memorywatch_finding{job="memorywatch",namespace="a",watch="one",workload="w",container="c",type="LinearLeak",severity="warning"}
        values: 1x5 stale _ 1x2 stale
      - series: memorywatch_finding{job="memorywatch",namespace="a",watch="two",workload="w",container="c",type="LinearLeak",severity="warning"}
        values: 1x5 stale
      - series: memorywatch_finding{job="memorywatch",namespace="a",watch="one",workload="w",container="c",type="HeapGap",severity="info"}
        values: 1x30
    alert_rule_test:
      - eval_time: 1m
        alertname: MemoryWatchFinding
        exp_alerts: &leak
          - exp_labels: {namespace: a, workload: w, container: c, type: LinearLeak, severity: warning, team: a}
            exp_annotations:
              summary: LinearLeak in a/w
              description: "For the evidence and the remedy, run: kubectl describe mw -n a"
      - {eval_time: 7m, alertname: MemoryWatchFinding, exp_alerts: *leak}
      - {eval_time: 17m, alertname: MemoryWatchFinding, exp_alerts: []}
  - name: A watch must fail for a quarter of an hour
    interval: 1m
    input_series:
      - series: memorywatch_watch_ready{job="memorywatch",namespace="a",watch="broken"}
        values: 0x30
      - series: memorywatch_watch_ready{job="memorywatch",namespace="a",watch="recovered"}
        values: 0x10 1x20
    alert_rule_test:
      - {eval_time: 14m, alertname: MemoryWatchNotReady, exp_alerts: []}
      - eval_time: 16m
        alertname: MemoryWatchNotReady
        exp_alerts:
          - exp_labels: {namespace: a, watch: broken, severity: warning, team: a}
            exp_annotations:
              summary: MemoryWatch a/broken cannot analyze
              description: "For the reason, run: kubectl describe mw broken -n a"
  - name: Another release does not hide that this one is gone
    interval: 1m
    input_series:
      - series: memorywatch_build_info{job="memorywatch",namespace="monitoring"}
        values: 1x20 stale
      - series: memorywatch_build_info{job="memorywatch",namespace="elsewhere"}
        values: 1x60
    alert_rule_test:
      - {eval_time: 30m, alertname: MemoryWatchAbsent, exp_alerts: []}
      - eval_time: 40m
        alertname: MemoryWatchAbsent
        exp_alerts:
          - exp_labels: {job: memorywatch, namespace: monitoring, severity: warning, team: a}
            exp_annotations:
              summary: The MemoryWatch operator is not running, or is not scraped
              description: "Run: kubectl get pods -n monitoring"
