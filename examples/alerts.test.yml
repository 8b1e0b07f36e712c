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

  - name: bounces alert at 4% and complaints at 0.08%, once for both windows, and not for a stray few
    interval: 1m
    input_series:
      - series: 'sendonce_rated_recipients{by="account", name="bouncing", id="bouncing", window="1d"}'
        values: 100x10
      - series: 'sendonce_bounce_rate{by="account", name="bouncing", id="bouncing", window="1d"}'
        values: 0.04x10
      - series: 'sendonce_complaint_rate{by="account", name="bouncing", id="bouncing", window="1d"}'
        values: 0x10
      - series: 'sendonce_rated_recipients{by="account", name="bouncing", id="bouncing", window="7d"}'
        values: 200x10
      - series: 'sendonce_bounce_rate{by="account", name="bouncing", id="bouncing", window="7d"}'
        values: 0.05x10
      - series: 'sendonce_complaint_rate{by="account", name="bouncing", id="bouncing", window="7d"}'
        values: 0x10
      - series: 'sendonce_rated_recipients{by="account", name="disliked", id="disliked", window="7d"}'
        values: 2500x10
      - series: 'sendonce_bounce_rate{by="account", name="disliked", id="disliked", window="7d"}'
        values: 0.039x10
      - series: 'sendonce_complaint_rate{by="account", name="disliked", id="disliked", window="7d"}'
        values: 0.0008x10
      - series: 'sendonce_rated_recipients{by="account", name="well", id="well", window="1d"}'
        values: 100000x10
      - series: 'sendonce_bounce_rate{by="account", name="well", id="well", window="1d"}'
        values: 0.039x10
      - series: 'sendonce_complaint_rate{by="account", name="well", id="well", window="1d"}'
        values: 0.00079x10
      - series: 'sendonce_rated_recipients{by="account", name="tiny", id="tiny", window="1d"}'
        values: 3x10
      - series: 'sendonce_bounce_rate{by="account", name="tiny", id="tiny", window="1d"}'
        values: 1x10
      - series: 'sendonce_complaint_rate{by="account", name="tiny", id="tiny", window="1d"}'
        values: 0.34x10
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="SendonceBounceRate", name="bouncing"}', value: 1 }
          - { labels: '{alertname="SendonceComplaintRate", name="disliked"}', value: 1 }
