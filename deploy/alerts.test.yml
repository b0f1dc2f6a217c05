# `promtool test rules alerts.test.yml`: for each alert, an hour in which it must fire, then a
# milder one in which it must not.
rule_files: [alerts.yml]

tests:
  - name: RepriseDown fires
    interval: 1m
    input_series:
      - { series: 'up{job="reprise",instance="a"}', values: 1x10 0x60 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseDown", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseDown stays quiet
    interval: 1m
    input_series:
      - { series: 'up{job="reprise",instance="a"}', values: 1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseDown", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseDatabaseDown fires
    interval: 1m
    input_series:
      - { series: 'reprise_store_up', values: 1x10 0x60 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseDatabaseDown", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseDatabaseDown stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_store_up', values: 1x10 0 1x60 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseDatabaseDown", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseDatabaseFailing fires
    interval: 1m
    input_series:
      - { series: 'reprise_store_failures_total', values: 0+1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseDatabaseFailing", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseDatabaseFailing stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_store_failures_total', values: 0x10 50x60 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseDatabaseFailing", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseFailingRequests fires
    interval: 1m
    input_series:
      - { series: 'reprise_http_responses_total{outcome="failed"}', values: 0+10x70 }
      - { series: 'reprise_http_responses_total{outcome="served"}', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseFailingRequests", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseFailingRequests stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_http_responses_total{outcome="failed"}', values: 0+1x70 }
      - { series: 'reprise_http_responses_total{outcome="served"}', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseFailingRequests", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseRateLimiting fires
    interval: 1m
    input_series:
      - { series: 'reprise_http_responses_total{outcome="limited"}', values: 0+50x70 }
      - { series: 'reprise_http_responses_total{outcome="served"}', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseRateLimiting", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseRateLimiting stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_http_responses_total{outcome="limited"}', values: 0+5x70 }
      - { series: 'reprise_http_responses_total{outcome="served"}', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseRateLimiting", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseSlotsNearlyFull fires
    interval: 1m
    input_series:
      - { series: 'reprise_replay_verification_seconds_sum', values: 0+100x70 }
      - { series: 'reprise_replay_slots', values: 2x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseSlotsNearlyFull", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseSlotsNearlyFull stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_replay_verification_seconds_sum', values: 0+60x70 }
      - { series: 'reprise_replay_slots', values: 2x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseSlotsNearlyFull", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseReplaysTimingOut fires
    interval: 1m
    input_series:
      - { series: 'reprise_replay_rejections_total{reason="timed_out"}', values: 0+1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseReplaysTimingOut", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseReplaysTimingOut stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_replay_rejections_total{reason="timed_out"}', values: 0x55 1x15 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseReplaysTimingOut", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseWorkersFailing fires
    interval: 1m
    input_series:
      - { series: 'reprise_replay_rejections_total{reason="worker_failed"}', values: 0x55 1x15 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseWorkersFailing", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseWorkersFailing stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_replay_rejections_total{reason="worker_failed"}', values: 1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseWorkersFailing", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseGameOutOfStep fires
    interval: 1m
    input_series:
      - { series: 'reprise_replay_rejections_total{reason="result_mismatch"}', values: 0+5x70 }
      - { series: 'reprise_replay_accepted_total', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseGameOutOfStep", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseGameOutOfStep stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_replay_rejections_total{reason="result_mismatch"}', values: 0+1x70 }
      - { series: 'reprise_replay_accepted_total', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseGameOutOfStep", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseWebhookStuck fires
    interval: 1m
    input_series:
      - { series: 'reprise_webhook_waiting', values: 1x70 }
      - { series: 'reprise_webhook_failures_total', values: 0+1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseWebhookStuck", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseWebhookStuck stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_webhook_waiting', values: 1x70 }
      - { series: 'reprise_webhook_failures_total', values: 0x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseWebhookStuck", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseRelayFull fires
    interval: 1m
    input_series:
      - { series: 'reprise_relay_deposits_total{fate="relay_full"}', values: 0+1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseRelayFull", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseRelayFull stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_relay_deposits_total{fate="relay_full"}', values: 3x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseRelayFull", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseCarriedRunsFull fires
    interval: 1m
    input_series:
      - { series: 'reprise_carried_forgotten_total', values: 0+100x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseCarriedRunsFull", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseCarriedRunsFull stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_carried_forgotten_total', values: 0+10x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseCarriedRunsFull", alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: RepriseNotSweeping fires
    interval: 1m
    input_series:
      - { series: 'reprise_retention_sweeps_total', values: 0+1x5 5x65 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseNotSweeping", alertstate="firing"})
        eval_time: 1h
        exp_samples: [{ value: 1 }]
  - name: RepriseNotSweeping stays quiet
    interval: 1m
    input_series:
      - { series: 'reprise_retention_sweeps_total', values: 0+1x70 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="RepriseNotSweeping", alertstate="firing"})
        eval_time: 1h
        exp_samples: []
