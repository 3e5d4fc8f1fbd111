# Remedies, most specific first. `now` can be changed in a chart today; `maintainer` needs a code change.
# An entry applies to its `types`, narrowed by `causes`, `runtimes` and `named` (a regular expression over the
# workload, container and image). A line is left out when one of its {numbers} is not known for the target.

# Well-known controllers
- types: [LinearLeak]
  named: vpa-recommender|vertical-pod-autoscaler.*recommender
  now: >-
    run the VPA recommender with --memory-saver=true. Without it, it keeps 8 days of state for every container
    in the cluster, and may grow for two weeks by design
- types: [RelistSpike]
  named: cainjector
  now: >-
    if cainjector serves only cert-manager's own webhook, narrow its cache with --namespace and
    --enable-certificates-data-source=false
- types: [RelistSpike]
  named: kube-state-metrics
  now: list only what you use in --resources, split it with --shard and --total-shards, and set --auto-gomemlimit
- types: [MemorySpike]
  named: fluxcd/|(source|kustomize|helm)-controller
  now: lower Flux's --concurrent, so that fewer reconciles hold memory at once

# Peaks
- types: [RelistSpike, MemorySpike]
  now: set the memory limit to {raised_limit}, which covers the {peak} peak with room to spare
- types: [RelistSpike, MemorySpike]
  now: keep the {enough_limit} limit. It covers the {peak} peak; one sized to normal usage would not
- types: [RelistSpike, MemorySpike]
  runtimes: [Go]
  now: set the environment variable GOMEMLIMIT={gomemlimit}, so that Go collects garbage before the limit is hit
- types: [RelistSpike]
  runtimes: [Go]
  now: >-
    if it is built on client-go 0.30 to 0.34, set KUBE_FEATURE_WatchListClient=true so that lists are streamed
    (needs Kubernetes 1.32, or 1.34 and later)
- types: [RelistSpike]
  causes: [Retained]
  runtimes: [Go]
  maintainer: use client-go 0.28 or later. Earlier ones keep a whole list alive while any item of it is cached
- types: [RelistSpike]
  runtimes: [Go]
  maintainer: >-
    cache less, with label selectors (ByObject), TransformStripManagedFields or builder.OnlyMetadata in
    controller-runtime, or informers.WithTransform in client-go
- types: [RelistSpike]
  runtimes: [unknown]
  maintainer: watch fewer objects, with label selectors or namespaces, and list them in pages
- types: [MemorySpike]
  runtimes: [Go]
  maintainer: >-
    find what runs at those times. In a controller, lower MaxConcurrentReconciles and avoid listing the whole
    cache, which copies every object
- types: [MemorySpike]
  runtimes: [unknown]
  maintainer: find what runs at those times, and have it work in smaller batches

# Leaks. GOMEMLIMIT cannot shrink live data, so it is never offered here.
- types: [LinearLeak]
  now: buy time with a restart, or with a memory limit of {higher_limit}, which would last {lasts}. Neither cures it
- types: [LinearLeak]
  causes: [Unknown]
  now: have Prometheus scrape the program's own metrics, which show whether its heap is what grows
- types: [LinearLeak]
  causes: [Heap]
  runtimes: [Go]
  maintainer: >-
    save /debug/pprof/heap twice, an hour apart. `go tool pprof -diff_base first second` shows which code keeps
    the memory
- types: [LinearLeak]
  causes: [Goroutines]
  maintainer: >-
    save /debug/pprof/goroutine twice, an hour apart. `go tool pprof -diff_base first second` shows which ones
    pile up; look for clients, watches or tickers that are never closed
- types: [LinearLeak]
  causes: [Native]
  runtimes: [Go]
  maintainer: >-
    a heap profile will not show this. Compare /proc/PID/smaps an hour apart, and look at cgo calls, mmap and
    child processes
- types: [LinearLeak]
  causes: [Unknown]
  maintainer: compare two memory profiles taken some hours apart
