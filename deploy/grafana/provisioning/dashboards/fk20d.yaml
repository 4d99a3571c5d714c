apiVersion: 1
providers:
  - { name: fk20d, type: file, options: { path: /etc/grafana/dashboards } }
