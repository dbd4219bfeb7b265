# Prometheus rules for nodes that are scraped under the job "flashmall".
groups:
  - name: flashmall
    rules:
      - alert: FlashmallNodeDown
        expr: up{job="flashmall"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: FlashmallClaimsTurnedAway
        expr: sum(rate(flashmall_claims_total{answer="busy"}[1m])) > 0.05 * sum(rate(flashmall_claims_total{answer=~"won|queued|busy"}[1m]))
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Over 5% of the claims that could win get 503. A store is down, full or too slow."}

      - alert: FlashmallQueuedClaimsNotWritten
        expr: sum(rate(flashmall_claims_total{answer="queued"}[2m])) > 0 unless sum(rate(flashmall_claim_batch_size_sum[2m])) > 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Claims are queued, but no node writes orders. Check the workers and the database."}

      - alert: FlashmallSlowCommits
        expr: histogram_quantile(0.99, sum by (le) (rate(flashmall_claim_batch_seconds_bucket[5m]))) > 0.5
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Batches of claims take over half a second to commit."}

      - alert: FlashmallRequestsFailing
        expr: sum by (route) (increase(flashmall_http_request_seconds_count{status="500"}[5m])) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.route }} answers 500. The log has the cause."}

      - alert: FlashmallJobFailing
        expr: increase(flashmall_job_failures_total[3m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot {{ $labels.name }}. The log has the cause."}

      - alert: FlashmallEventsLate
        expr: max(flashmall_event_backlog_age_seconds) > 900
        labels: {severity: warning}
        annotations: {summary: "A receiver has not taken its events for 15 minutes."}

      - alert: FlashmallEventsGivenUp
        expr: sum(increase(flashmall_events_given_up_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Events were given up. Replay them once their receiver works."}

      - alert: FlashmallShortOfFiles
        expr: process_open_fds{job="flashmall"} > 0.8 * process_max_fds{job="flashmall"}
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is near its limit on open files."}
