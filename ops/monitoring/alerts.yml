# docs/operations.md says what to do about each.
groups:
  - name: crowdmt
    rules:
      - alert: CrowdmtDown
        expr: up{job="crowdmt"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: CrowdmtBrokerUnreachable
        expr: crowdmt_storage_up == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} cannot reach the journal, so writes fail"}
      - alert: CrowdmtSequencerBehind
        expr: sum(crowdmt_input_lag) > 10000
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $value }} records wait to be sequenced"}
      - alert: CrowdmtAgentBehind
        expr: max by (project, agent) (min_over_time(crowdmt_lag[15m])) > 1000
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "The {{ $labels.agent }} of {{ $labels.project }} does not catch up"}
      - alert: CrowdmtRoundsFailing
        expr: increase(crowdmt_failed_rounds_total[5m]) > 20
        for: 5m
        labels: {severity: page}
        annotations: {summary: "An agent on {{ $labels.instance }} keeps failing"}
      - alert: CrowdmtRejections
        expr: sum(increase(crowdmt_inputs_total{outcome="rejected"}[15m])) > 10
        labels: {severity: ticket}
        annotations: {summary: "Events are being rejected; the topic `rejected` says why"}
      - alert: CrowdmtSlowWrites
        expr: histogram_quantile(0.95, sum by (le) (rate(crowdmt_input_seconds_bucket[10m]))) > 1
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Writes take over a second at the 95th percentile"}
