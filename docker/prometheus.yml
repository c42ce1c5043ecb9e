global:
  scrape_interval: 15s
  evaluation_interval: 30s

rule_files: [../config/prometheus/rules.yml]

scrape_configs:
  # The demo answers to this name too.
  - job_name: weir
    static_configs:
      - targets: ["weir:9478"]
