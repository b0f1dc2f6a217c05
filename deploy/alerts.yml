# Prometheus rules, for servers that are scraped as the job "reprise". docs/operating.md says what to do.
groups:
  - name: reprise
    rules:
      - alert: RepriseDown
        expr: up{job="reprise"} == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: RepriseDatabaseDown
        expr: reprise_store_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot read its database."

      - alert: RepriseDatabaseFailing
        expr: rate(reprise_store_failures_total[5m]) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "The database keeps failing requests on {{ $labels.instance }}; its disk may be full."

      - alert: RepriseFailingRequests
        expr: >-
          sum by (instance) (rate(reprise_http_responses_total{outcome="failed"}[5m]))
          / sum by (instance) (rate(reprise_http_responses_total[5m])) > 0.05
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} answers over 5 % of requests with a 5xx."

      - alert: RepriseRateLimiting
        expr: >-
          sum by (instance) (rate(reprise_http_responses_total{outcome="limited"}[5m]))
          / sum by (instance) (rate(reprise_http_responses_total[5m])) > 0.2
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} limits over 20 % of requests; its proxy may not be trusted."

      - alert: RepriseSlotsNearlyFull
        expr: rate(reprise_replay_verification_seconds_sum[5m]) / reprise_replay_slots > 0.7
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "The replay slots of {{ $labels.instance }} are over 70 % busy."

      - alert: RepriseReplaysTimingOut
        expr: increase(reprise_replay_rejections_total{reason="timed_out"}[15m]) > 3
        labels: { severity: ticket }
        annotations:
          summary: "Replays pass the backstop on {{ $labels.instance }}."

      - alert: RepriseWorkersFailing
        expr: increase(reprise_replay_rejections_total{reason="worker_failed"}[15m]) > 0
        labels: { severity: ticket }
        annotations:
          summary: "A replay worker has failed on {{ $labels.instance }}."

      - alert: RepriseGameOutOfStep
        expr: >-
          sum(increase(reprise_replay_rejections_total{reason="result_mismatch"}[30m]))
          > 10 + 0.02 * sum(increase(reprise_replay_accepted_total[30m]))
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "Over 2 % of runs play otherwise on the server than on their devices."

      - alert: RepriseWebhookStuck
        expr: >-
          min(reprise_webhook_waiting) > 0
          and sum(increase(reprise_webhook_failures_total[2h])) > 0
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: "A receiver does not take the standings of a final period."

      - alert: RepriseRelayFull
        expr: increase(reprise_relay_deposits_total{fate="relay_full"}[15m]) > 0
        labels: { severity: ticket }
        annotations:
          summary: "The relay refuses mail on {{ $labels.instance }}, for lack of room."

      - alert: RepriseCarriedRunsFull
        expr: increase(reprise_carried_forgotten_total[15m]) > 1000
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} forgets many devices, to make room for carried runs."

      - alert: RepriseNotSweeping
        expr: increase(reprise_retention_sweeps_total[15m]) == 0
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} does not finish deleting what is old."
