# Alert rules for the metrics that `dbt-odcs metrics` writes. See docs/guides/metrics.md.
# They drop `version`, so that a new minor version does not end an alert and begin another. `major` stays, or a sound
# major would hide the trouble of another.
groups:
  - name: dbt-odcs
    rules:
      - alert: DataContractBreached
        expr: max without (version, status) (dbt_odcs_clause_status{status="fail"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} breaches the clause {{ $labels.clause }} of {{ $labels.contract }}"

      - alert: DataContractBuildBlocked
        expr: max without (version) (dbt_odcs_clause_blocking) == 1
        labels: {severity: warning}
        annotations:
          summary: "New rows of {{ $labels.node }} broke {{ $labels.clause }}, and were not published"

      - alert: DataContractCannotBeChecked
        expr: |
          max without (version, status, clause) (dbt_odcs_clause_status{status="error"}) == 1
            or max without (version, status) (dbt_odcs_build_status{status="error"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "dbt could not build or test {{ $labels.node }}"

      - alert: DataContractBudgetBurningFast
        expr: |
          max without (version) (max_over_time(dbt_odcs_error_budget_remaining_ratio[6h]))
            - max without (version) (dbt_odcs_error_budget_remaining_ratio) >= 0.25
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.clause }} of {{ $labels.node }} spent {{ $value | humanizePercentage }} of its error budget in 6 hours"

      # 26 hours suit a daily run. A contract whose last check is unknown has the time 0, and gets 26 hours too.
      - alert: DataContractPipelineStopped
        expr: |
          time() - max without (version) (max_over_time(dbt_odcs_contract_last_check_timestamp_seconds[26h])) > 26 * 3600
            and ignoring (version) dbt_odcs_contract_last_check_timestamp_seconds
            and ignoring (version) (
              dbt_odcs_contract_last_check_timestamp_seconds > 0 or dbt_odcs_contract_last_check_timestamp_seconds offset 26h
            )
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.contract }} has not been checked for over 26 hours"

      - alert: DataContractMetricsMissing
        expr: absent(dbt_odcs_contract_last_check_timestamp_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Prometheus gets no metrics of dbt-odcs
