# For `promtool test rules`.
rule_files: [../../prometheus/rules.yml]
evaluation_interval: 5m
tests:
  - name: A breach outlasts a new minor version, and a warning is none
    interval: 1h
    input_series:
      - {series: 'dbt_odcs_clause_status{contract="a", version="1.0.0", node="a", clause="c", status="fail"}', values: 1 stale}
      - {series: 'dbt_odcs_clause_status{contract="a", version="1.1.0", node="a", clause="c", status="fail"}', values: _ 1 stale}
      - {series: 'dbt_odcs_clause_status{contract="a", version="1.1.0", node="a", clause="c", status="warn"}', values: _ _ 1}
    alert_rule_test:
      - &breached
        eval_time: 0h
        alertname: DataContractBreached
        exp_alerts:
          - exp_labels: {contract: a, node: a, clause: c, severity: critical}
            exp_annotations: {summary: a breaches the clause c of a}
      - {<<: *breached, eval_time: 1h}
      - {eval_time: 2h, alertname: DataContractBreached}

  - name: Two breaches of hourly runs burn fast, and one does not, beside a sound major
    interval: 1h
    input_series:
      - {series: 'dbt_odcs_error_budget_remaining_ratio{major="2", version="2.0.0", node="a", clause="c"}', values: 1x11}
      - {series: 'dbt_odcs_error_budget_remaining_ratio{major="1", version="1.0.0", node="a", clause="c"}', values: 1 0.86 stale}
      - {series: 'dbt_odcs_error_budget_remaining_ratio{major="1", version="1.1.0", node="a", clause="c"}', values: _ _ 0.72x9}
    alert_rule_test:
      - {eval_time: 1h, alertname: DataContractBudgetBurningFast}
      - eval_time: 2h
        alertname: DataContractBudgetBurningFast
        exp_alerts:
          - exp_labels: {major: "1", node: a, clause: c, severity: critical}
            exp_annotations: {summary: c of a spent 28% of its error budget in 6 hours}
      - {eval_time: 8h, alertname: DataContractBudgetBurningFast}

  - name: One pipeline stops, and then the metrics do
    interval: 1h
    input_series:
      - {series: 'dbt_odcs_contract_last_check_timestamp_seconds{contract="stopped"}', values: 3600x28}
      - {series: 'dbt_odcs_contract_last_check_timestamp_seconds{contract="running"}', values: 0+3600x28}
    alert_rule_test:
      - {eval_time: 27h, alertname: DataContractPipelineStopped}
      - eval_time: 28h
        alertname: DataContractPipelineStopped
        exp_alerts:
          - exp_labels: {contract: stopped, severity: critical}
            exp_annotations: {summary: stopped has not been checked for over 26 hours}
      - {eval_time: 28h, alertname: DataContractMetricsMissing}
      - eval_time: 29h
        alertname: DataContractMetricsMissing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Prometheus gets no metrics of dbt-odcs}

  - name: A new, a removed or an unselected contract has not stopped, until it stays unchecked
    interval: 1h
    input_series:
      - {series: 'dbt_odcs_contract_last_check_timestamp_seconds{contract="new"}', values: _x27 0x30}
      - {series: 'dbt_odcs_contract_last_check_timestamp_seconds{contract="removed"}', values: 3600x20 stale}
      - {series: 'dbt_odcs_contract_last_check_timestamp_seconds{contract="unselected"}', values: 0+3600x26 0x5 120000x25}
    alert_rule_test:
      - {eval_time: 30h, alertname: DataContractPipelineStopped}
      - eval_time: 54h
        alertname: DataContractPipelineStopped
        exp_alerts:
          - exp_labels: {contract: new, severity: critical}
            exp_annotations: {summary: new has not been checked for over 26 hours}

  - name: A model that cannot be built or tested alerts once
    interval: 1h
    input_series:
      - {series: 'dbt_odcs_clause_status{node="a", clause="c", status="error"}', values: 1 stale}
      - {series: 'dbt_odcs_clause_status{node="a", clause="d", status="error"}', values: 1 stale}
      - {series: 'dbt_odcs_build_status{node="a", status="error"}', values: _ 1}
    alert_rule_test:
      - &unchecked
        eval_time: 0h
        alertname: DataContractCannotBeChecked
        exp_alerts:
          - exp_labels: {node: a, severity: warning}
            exp_annotations: {summary: dbt could not build or test a}
      - {<<: *unchecked, eval_time: 1h}
