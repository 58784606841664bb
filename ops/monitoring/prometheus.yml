# For a Prometheus on the compose network.
global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: crowdmt
    static_configs:
      - targets: ["agents:9400", "web:9400"]
