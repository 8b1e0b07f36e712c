# Run with: promtool test rules examples/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: the only relay is out for 30 minutes, which pages once, even while the backlog drains
    interval: 1m
    input_series:
      - { series: 'sendonce_relay_trouble{relay="main"}', values: 1x30 0x30 }
      - { series: 'sendonce_carrier_trouble{channel="email"}', values: 1x30 0x30 }
      - { series: 'sendonce_oldest_due_seconds{channel="email"}', values: 0+60x42 0x18 }
    promql_expr_test:
      - expr: &fired count by (alertname, severity) (max_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 1h
        exp_samples:
          &noRelay [{ labels: '{alertname="SendonceNoRelay", severity="page"}', value: 1 }]

  - name: a frozen relay that looks well between tries still pages
    interval: 1m
    input_series:
      - { series: 'sendonce_relay_trouble{relay="main"}', values: 1 0 1 1 0 1 1 0 1 1 }
    promql_expr_test:
      - { expr: *fired, eval_time: 9m, exp_samples: *noRelay }

  - name: failover pages nobody
    interval: 1m
    input_series:
      - { series: 'sendonce_relay_trouble{relay="main"}', values: 1x60 }
      - { series: 'sendonce_relay_trouble{relay="spare"}', values: 0x60 }
      - { series: 'sendonce_carrier_trouble{channel="email"}', values: 1x60 }
    promql_expr_test:
      - expr: *fired
        eval_time: 1h
        exp_samples: [{ labels: '{alertname="SendonceRelayTrouble", severity="ticket"}', value: 1 }]

  - name: waiting email pages, even while the carrier has its own page
    interval: 1m
    input_series:
      - { series: 'sendonce_relay_trouble{relay="main"}', values: 0x60 }
      - { series: 'sendonce_carrier_trouble{channel="print"}', values: 1x60 }
      - { series: 'sendonce_oldest_due_seconds{channel="email"}', values: 0+60x60 }
      - { series: 'sendonce_oldest_due_seconds{channel="print"}', values: 0+60x60 }
    promql_expr_test:
      - expr: *fired
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="SendonceCarrierTrouble", severity="page"}', value: 1 }
          - { labels: '{alertname="SendonceMailIsWaiting", severity="page"}', value: 1 }
