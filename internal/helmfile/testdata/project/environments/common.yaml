domain: test.example.com
size: {replicas: 1, memory: 128Mi}
tracing: {enabled: true}
workers: [blue, green]
