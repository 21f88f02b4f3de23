# Prometheus for `docker compose --profile monitoring up`.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: saccade
    static_configs:
      - targets: [ingest:9100, sink:9100]
    # This name has an address for each processor.
    dns_sd_configs:
      - names: [process]
        type: A
        port: 9100
