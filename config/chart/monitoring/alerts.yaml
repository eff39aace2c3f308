# Only the leader has the fleet's series. Each rule drops the labels of the Pod, so that a takeover starts no alert anew.
groups:
  - name: pennant
    rules:
      - alert: PennantHubAbsent
        expr: absent(pennant_clusters)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: No Pennant hub leads.
          description: Clusters keep what they have, but no change reaches them. Read the logs of the pennant-hub Pods.
      - alert: PennantShardsWaiting
        expr: max without (instance, pod) (pennant_shards_waiting) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The leader waits for a replica of the hub.
          description: Status, rollouts and the fleet's other metrics stand still. Read the logs of the pennant-hub Pods.
      - alert: PennantClustersDisconnected
        expr: max without (instance, pod) (pennant_clusters{state="disconnected"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Clusters do not answer.
          description: '{{ $value }} in {{ $labels.mode }} mode. "kubectl get sveltosclusters -A" says why.'
      - alert: PennantDeploymentFailing
        expr: max without (instance, pod) (pennant_owner_clusters{state="failed"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.owner }} fails.'
          description: 'Clusters affected: {{ $value }}. "pennant status" says why.'
      - alert: PennantRolloutStuck
        expr: |-
          max without (instance, pod, state) (pennant_owner_clusters{state="pending"}) > 0
          and changes((max without (instance, pod, state) (pennant_owner_clusters{state="ready"}))[30m:1m]) == 0
          unless max without (instance, pod, reason) (pennant_rollout_held)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.owner }} makes no progress.'
          description: 'Clusters that are not ready: {{ $value }}. "pennant rollout status" names those that block.'
      - alert: PennantRolledBack
        expr: max without (instance, pod) (pennant_rollout_held{reason="rolled_back"})
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.owner }} was rolled back.'
          description: Nothing goes out until an input changes. "pennant rollout history" says why.
      - alert: PennantWithdrawalHeld
        expr: max without (instance, pod) (pennant_rollout_held{reason="approval", kind!="ClusterPromotion"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.owner }} would be withdrawn from much of the fleet.'
          description: Undo the change, or release it with "pennant approve".
      - alert: PennantDriftPersists
        expr: sum without (instance, pod) (increase(pennant_drift_corrections_total[10m])) > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: Something keeps changing deployed objects.
          description: The agents log each correction. List the fields that others may change in driftExclusions.
      - alert: PennantQueueBacklog
        expr: sum without (priority) (workqueue_depth{job="pennant-hub"}) > 100
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The hub does not keep up with its {{ $labels.name }} queue.
          description: 'Items waiting: {{ $value }}. Check its CPU, and the latency of the API server.'
