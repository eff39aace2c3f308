# For "promtool test rules". Each case lists all alerts that fire.
rule_files: [../../../config/chart/monitoring/alerts.yaml]
tests:
  - name: a healthy fleet with a slow rollout and a promotion that awaits approval
    interval: 1m
    input_series:
      - {series: 'pennant_clusters{mode="pull", state="disconnected"}', values: 0x120}
      - {series: 'pennant_owner_clusters{kind="ClusterProfile", owner="slow", state="ready"}', values: 0+1x120}
      - {series: 'pennant_owner_clusters{kind="ClusterProfile", owner="slow", state="pending"}', values: 500-1x120}
      - {series: 'pennant_owner_clusters{kind="ClusterProfile", owner="paused", state="ready"}', values: 1x120}
      - {series: 'pennant_owner_clusters{kind="ClusterProfile", owner="paused", state="pending"}', values: 9x120}
      - {series: 'pennant_rollout_held{kind="ClusterProfile", owner="paused", reason="paused"}', values: 1x120}
      - {series: 'pennant_rollout_held{kind="ClusterPromotion", owner="p", reason="approval"}', values: 1x120}
      - {series: pennant_drift_corrections_total, values: 0x100 5x20}
      - {series: 'workqueue_depth{job="another", name="delivery"}', values: 500x120}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 110m, exp_samples: []}
  - name: everything is wrong, and the leader has just changed
    interval: 1m
    input_series:
      - {series: 'pennant_clusters{pod="a", mode="pull", state="disconnected"}', values: 2x105 stale}
      - {series: 'pennant_clusters{pod="b", mode="pull", state="disconnected"}', values: _x105 2x15}
      - {series: 'pennant_owner_clusters{pod="a", kind="Profile", owner="team/app", state="failed"}', values: 1x105 stale}
      - {series: 'pennant_owner_clusters{pod="b", kind="Profile", owner="team/app", state="failed"}', values: _x105 1x15}
      - {series: 'pennant_owner_clusters{kind="ClusterProfile", owner="stuck", state="ready"}', values: 1x120}
      - {series: 'pennant_owner_clusters{kind="ClusterProfile", owner="stuck", state="pending"}', values: 9x120}
      - {series: 'pennant_rollout_held{kind="ClusterProfile", owner="bad", reason="rolled_back"}', values: 1x120}
      - {series: 'pennant_rollout_held{kind="ClusterProfile", owner="typo", reason="approval"}', values: 1x120}
      - {series: pennant_drift_corrections_total, values: 0+1x120}
      - {series: 'workqueue_depth{job="pennant-hub", name="delivery"}', values: 500x120}
    promql_expr_test:
      - expr: *firing
        eval_time: 110m
        exp_samples:
          - {labels: '{alertname="PennantClustersDisconnected"}', value: 1}
          - {labels: '{alertname="PennantDeploymentFailing"}', value: 1}
          - {labels: '{alertname="PennantRolloutStuck"}', value: 1}
          - {labels: '{alertname="PennantRolledBack"}', value: 1}
          - {labels: '{alertname="PennantWithdrawalHeld"}', value: 1}
          - {labels: '{alertname="PennantDriftPersists"}', value: 1}
          - {labels: '{alertname="PennantQueueBacklog"}', value: 1}
  - name: no hub leads
    interval: 1m
    input_series:
      - {series: 'pennant_clusters{mode="pull", state="disconnected"}', values: 0x5 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="PennantHubAbsent"}', value: 1}]}
  - name: only a long wait for a replica
    interval: 1m
    input_series:
      - series: pennant_shards_waiting{job="pennant-hub", pod="a"}
        values: 1x5 0x5 1x20
    alert_rule_test:
      - {alertname: PennantShardsWaiting, eval_time: 15m}
      - alertname: PennantShardsWaiting
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: pennant-hub, severity: critical}
            exp_annotations:
              summary: The leader waits for a replica of the hub.
              description: Status, rollouts and the fleet's other metrics stand still. Read the logs of the pennant-hub Pods.
