# Prometheus alerting rules. See docs/monitoring.md.
# Every process reports the installation's gauges, so the rules take one value of each with max().
groups:
  - name: sendonce
    rules:
      # Silent while the cause has its own page, and for 15 minutes after, while the backlog drains.
      - alert: SendonceMailIsWaiting
        expr: >
          max by (channel) (sendonce_oldest_due_seconds{channel!="webhook"}) > 600
          unless on (channel) max_over_time(
            ALERTS{alertname=~"Sendonce(NoRelay|NoWorker|CarrierTrouble)", alertstate="firing"}[15m]
          )
        for: 5m
        labels: { severity: page }
        annotations:
          summary: 'Due {{ $labels.channel }} work has waited {{ $value | humanizeDuration }}'
          description: Look for a pause, or for a relay that refuses one sender or one account. Nothing is lost.

      - alert: SendonceNeedsDecision
        expr: max by (channel) (sendonce_unknown) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value }} {{ $labels.channel }} hand-overs may or may not have gone out'
          description: They are held until someone resends them or marks them as sent, in /admin.

      - alert: SendonceKeyMismatch
        expr: sum(increase(sendonce_mismatches_total[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: An Idempotency-Key came back with a different body
          description: If a client uses one key for different messages, the later ones are not sent.

      # SES reviews a sender at 5% bounces and 0.1% complaints. The counts keep a stray few from alerting.
      - alert: SendonceBounceRate
        expr: >
          max by (by, name, id) (
            sendonce_bounce_rate >= 0.04 and round(sendonce_bounce_rate * sendonce_rated_recipients) >= 4
          )
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the email of {{ $labels.by }} {{ $labels.name }} bounces'
          description: A provider may suspend sending. /admin shows the accounts with the most bounces.

      - alert: SendonceComplaintRate
        expr: >
          max by (by, name, id) (
            sendonce_complaint_rate >= 0.0008 and round(sendonce_complaint_rate * sendonce_rated_recipients) >= 2
          )
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the email of {{ $labels.by }} {{ $labels.name }} is reported as spam'
          description: A provider may suspend sending. /admin shows the accounts with the most complaints.

      - alert: SendonceNoWorker
        expr: >
          max by (channel) (sendonce_workers) == 0
          and max by (channel) (sendonce_backlog + sendonce_in_flight) > 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: 'There is {{ $labels.channel }} work and no worker to do it'
          description: Start a worker, with SMTP_URL for email and PRINT_URL for letters.

      # The range bridges the moments in which a relay that is still broken is tried afresh.
      - alert: SendonceNoRelay
        expr: min(max by (relay) (max_over_time(sendonce_relay_trouble[2m]))) == 1
        for: 5m
        labels: { severity: page, channel: email }
        annotations:
          summary: No relay is taking email
          description: /admin shows each relay's reason. Mail stays queued meanwhile.

      - alert: SendonceRelayTrouble
        expr: >
          max by (relay) (max_over_time(sendonce_relay_trouble[2m])) == 1
          and on () min(max by (relay) (max_over_time(sendonce_relay_trouble[2m]))) == 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: 'The relay {{ $labels.relay }} is not taking email'
          description: /admin shows the reason. Mail goes to another relay, if its account may use one.

      - alert: SendonceCarrierTrouble
        expr: max by (channel) (sendonce_carrier_trouble{channel="print"}) == 1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: 'A worker cannot use the carrier for letters'
          description: /admin shows the reason. Mail stays queued meanwhile.

      - alert: SendoncePostgresDown
        expr: sendonce_postgres_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.instance }} gets no answer from Postgres, so it can do nothing'

      - alert: SendonceRedisDown
        expr: sendonce_redis_up == 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.instance }} gets no answer from Redis. Mail still goes, a little later'
