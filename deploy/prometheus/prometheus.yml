global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: fk20d
    dns_sd_configs:
      - names: [fk20d-replicas]
        type: A
        port: 9464
        refresh_interval: 5s
