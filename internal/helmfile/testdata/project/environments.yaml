environments:
  production:
    values:
    - environments/common.yaml
    - environments/production.yaml.gotmpl
    - size: {memory: 1Gi}
