# Scrapes a weir on this machine: prometheus --config.file config/prometheus/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 30s

rule_files: [rules.yml]

scrape_configs:
  # One job for each database, with all of its daemons. The rules expect the name to begin with "weir".
  - job_name: weir
    static_configs:
      - targets: ["127.0.0.1:9478"]
