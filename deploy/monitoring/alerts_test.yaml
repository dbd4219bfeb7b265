rule_files: [alerts.yaml]
evaluation_interval: 15s
tests:
  - name: a sold-out crowd raises nothing
    interval: 15s
    input_series:
      - {series: 'flashmall_claims_total{answer="sold_out"}', values: 0+1000000x20}
      - {series: 'flashmall_claims_total{answer="queued"}', values: 0+1000x20}
      - {series: 'flashmall_claims_total{answer="busy"}', values: 0+10x20}
      - {series: flashmall_claim_batch_size_sum, values: 0+1000x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5m, exp_samples: []}

  - name: with no worker, the backlog fills
    interval: 15s
    input_series:
      - {series: 'flashmall_claims_total{answer="queued"}', values: 0+1000x20}
      - {series: 'flashmall_claims_total{answer="busy"}', values: 0+100x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="FlashmallClaimsTurnedAway"}', value: 1}
          - {labels: '{alertname="FlashmallQueuedClaimsNotWritten"}', value: 1}
