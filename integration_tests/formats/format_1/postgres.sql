CREATE TABLE main.checkouts (
    id integer,
    cents integer,
    placed_at timestamp with time zone
);
CREATE TABLE main.odcs_results (
    format_version bigint,
    invocation_id text,
    checked_at timestamp without time zone,
    target_name text,
    node_id text,
    node_name text,
    contract_id text,
    contract_version text,
    owner text,
    clause text,
    check_type text,
    column_name text,
    stage text,
    status text,
    measured double precision,
    unit text,
    promised text,
    limit_value double precision,
    baseline_rows bigint,
    message text
);
CREATE VIEW main.odcs_clause_status AS
 SELECT ranked.node_id,
    ranked.node_name,
    ranked.contract_id,
    ranked.contract_version,
    ranked.owner,
    ranked.clause,
    ranked.check_type,
    ranked.column_name,
    ranked.status,
    ranked.stage,
    ranked.measured,
    ranked.unit,
    ranked.promised,
    ranked.limit_value,
    ranked.message,
    ranked.checked_at,
    ranked.last_passed_at,
    ranked.invocation_id
   FROM ( SELECT results.format_version,
            results.invocation_id,
            results.checked_at,
            results.target_name,
            results.node_id,
            results.node_name,
            results.contract_id,
            results.contract_version,
            results.owner,
            results.clause,
            results.check_type,
            results.column_name,
            results.stage,
            results.status,
            results.measured,
            results.unit,
            results.promised,
            results.limit_value,
            results.baseline_rows,
            results.message,
            results.next_stage,
            results.next_status,
            row_number() OVER (PARTITION BY results.node_id, results.clause ORDER BY results.checked_at DESC) AS recency,
            max(
                CASE
                    WHEN (results.status = 'pass'::text) THEN results.checked_at
                    ELSE NULL::timestamp without time zone
                END) OVER (PARTITION BY results.node_id, results.clause) AS last_passed_at
           FROM ( SELECT counted.format_version,
                    counted.invocation_id,
                    counted.checked_at,
                    counted.target_name,
                    counted.node_id,
                    counted.node_name,
                    counted.contract_id,
                    counted.contract_version,
                    counted.owner,
                    counted.clause,
                    counted.check_type,
                    counted.column_name,
                    counted.stage,
                    counted.status,
                    counted.measured,
                    counted.unit,
                    counted.promised,
                    counted.limit_value,
                    counted.baseline_rows,
                    counted.message,
                    counted.next_stage,
                    counted.next_status
                   FROM (( SELECT followed.format_version,
                            followed.invocation_id,
                            followed.checked_at,
                            followed.target_name,
                            followed.node_id,
                            followed.node_name,
                            followed.contract_id,
                            followed.contract_version,
                            followed.owner,
                            followed.clause,
                            followed.check_type,
                            followed.column_name,
                            followed.stage,
                            followed.status,
                            followed.measured,
                            followed.unit,
                            followed.promised,
                            followed.limit_value,
                            followed.baseline_rows,
                            followed.message,
                            followed.next_stage,
                            followed.next_status
                           FROM ( SELECT recorded.format_version,
                                    recorded.invocation_id,
                                    recorded.checked_at,
                                    recorded.target_name,
                                    recorded.node_id,
                                    recorded.node_name,
                                    recorded.contract_id,
                                    recorded.contract_version,
                                    recorded.owner,
                                    recorded.clause,
                                    recorded.check_type,
                                    recorded.column_name,
                                    recorded.stage,
                                    recorded.status,
                                    recorded.measured,
                                    recorded.unit,
                                    recorded.promised,
                                    recorded.limit_value,
                                    recorded.baseline_rows,
                                    recorded.message,
                                    lead(recorded.stage) OVER (PARTITION BY recorded.node_id, recorded.clause ORDER BY recorded.checked_at) AS next_stage,
                                    lead(recorded.status) OVER (PARTITION BY recorded.node_id, recorded.clause ORDER BY recorded.checked_at) AS next_status
                                   FROM main.odcs_results recorded
                                  WHERE (recorded.format_version = 1)) followed
                          WHERE (NOT ((followed.stage = 'gate'::text) AND COALESCE(((followed.next_stage = 'test'::text) AND (followed.next_status = followed.status)), false)))) counted
                     LEFT JOIN ( SELECT written.c1 AS node_id,
                            written.c2 AS clauses
                           FROM ( VALUES ('model.shop.orders.v1'::text,'|dbt.build|id.column|cents.column|extra|enforced|end_date|id.required|'::text), ('model.shop.orders.v2'::text,'|dbt.build|state.column|id.column|cents.column|extra|enforced|primaryKey|state.enum|cents.minimum|rowCountChange|takings|id.relationship|cents.completeness|'::text), ('model.shop.payments.v1'::text,'|dbt.build|odd_amounts|id.column|cents.column|placed_at.column|extra|enforced|cents.minimum|'::text), ('source.shop.raw.checkouts'::text,'|dbt.build|id.column|cents.column|placed_at.column|extra|id.unique|placed_at.freshness|'::text)) written(c1, c2)) checked ON ((checked.node_id = counted.node_id)))
                  WHERE ((POSITION(((('|'::text || counted.clause) || '|'::text)) IN (checked.clauses)) > 0) OR (counted.checked_at >= '2026-12-27 10:42:05.206'::timestamp without time zone))) results) ranked
  WHERE (ranked.recency = 1);
CREATE VIEW main.odcs_coverage AS
 SELECT models.node_id,
    models.node_name,
    models.contract_id,
    models.contract_version,
    models.contract_status,
    models.owner,
    (models.contract_id IS NOT NULL) AS has_contract,
    (((100 * count(models.contract_id) OVER ()))::double precision / (count(*) OVER ())::double precision) AS coverage_percent
   FROM ( SELECT written.c1 AS node_id,
            written.c2 AS node_name,
            written.c3 AS contract_id,
            written.c4 AS contract_version,
            written.c5 AS contract_status,
            written.c6 AS owner
           FROM ( VALUES ('model.shop.orders.v1'::text,'orders'::text,'orders'::text,'1.0.0'::text,'deprecated'::text,'checkout'::text), ('model.shop.orders.v2'::text,'orders'::text,'orders'::text,'2.0.0'::text,'active'::text,'checkout'::text), ('model.shop.payments.v1'::text,'payments'::text,'payments'::text,'1.0.0'::text,'active'::text,'finance'::text)) written(c1, c2, c3, c4, c5, c6)) models;
CREATE VIEW main.odcs_deprecations AS
 SELECT models.node_id,
    models.node_name,
    models.contract_id,
    models.contract_version,
    models.owner,
    models.model_version,
    models.latest_version,
    models.readers,
    models.ends_at,
    ((models.ends_at)::date - ((CURRENT_TIMESTAMP AT TIME ZONE 'UTC'::text))::date) AS days_left
   FROM ( SELECT written.c1 AS node_id,
            written.c2 AS node_name,
            written.c3 AS contract_id,
            written.c4 AS contract_version,
            written.c5 AS owner,
            written.c6 AS model_version,
            written.c7 AS latest_version,
            written.c8 AS readers,
            (written.c9)::timestamp without time zone AS ends_at
           FROM ( VALUES ('model.shop.orders.v1'::text,'orders'::text,'orders'::text,'1.0.0'::text,'checkout'::text,'1'::text,'2'::text,NULL::text,'2099-01-31 00:00:00.000'::text)) written(c1, c2, c3, c4, c5, c6, c7, c8, c9)) models;
CREATE VIEW main.odcs_incidents AS
 WITH verdicts AS (
         SELECT results.format_version,
            results.invocation_id,
            results.checked_at,
            results.target_name,
            results.node_id,
            results.node_name,
            results.contract_id,
            results.contract_version,
            results.owner,
            results.clause,
            results.check_type,
            results.column_name,
            results.stage,
            results.status,
            results.measured,
            results.unit,
            results.promised,
            results.limit_value,
            results.baseline_rows,
            results.message,
            results.next_stage,
            results.next_status,
                CASE
                    WHEN (results.status = ANY (ARRAY['fail'::text, 'error'::text])) THEN 0
                    ELSE 1
                END AS kept
           FROM ( SELECT counted.format_version,
                    counted.invocation_id,
                    counted.checked_at,
                    counted.target_name,
                    counted.node_id,
                    counted.node_name,
                    counted.contract_id,
                    counted.contract_version,
                    counted.owner,
                    counted.clause,
                    counted.check_type,
                    counted.column_name,
                    counted.stage,
                    counted.status,
                    counted.measured,
                    counted.unit,
                    counted.promised,
                    counted.limit_value,
                    counted.baseline_rows,
                    counted.message,
                    counted.next_stage,
                    counted.next_status
                   FROM (( SELECT followed.format_version,
                            followed.invocation_id,
                            followed.checked_at,
                            followed.target_name,
                            followed.node_id,
                            followed.node_name,
                            followed.contract_id,
                            followed.contract_version,
                            followed.owner,
                            followed.clause,
                            followed.check_type,
                            followed.column_name,
                            followed.stage,
                            followed.status,
                            followed.measured,
                            followed.unit,
                            followed.promised,
                            followed.limit_value,
                            followed.baseline_rows,
                            followed.message,
                            followed.next_stage,
                            followed.next_status
                           FROM ( SELECT recorded.format_version,
                                    recorded.invocation_id,
                                    recorded.checked_at,
                                    recorded.target_name,
                                    recorded.node_id,
                                    recorded.node_name,
                                    recorded.contract_id,
                                    recorded.contract_version,
                                    recorded.owner,
                                    recorded.clause,
                                    recorded.check_type,
                                    recorded.column_name,
                                    recorded.stage,
                                    recorded.status,
                                    recorded.measured,
                                    recorded.unit,
                                    recorded.promised,
                                    recorded.limit_value,
                                    recorded.baseline_rows,
                                    recorded.message,
                                    lead(recorded.stage) OVER (PARTITION BY recorded.node_id, recorded.clause ORDER BY recorded.checked_at) AS next_stage,
                                    lead(recorded.status) OVER (PARTITION BY recorded.node_id, recorded.clause ORDER BY recorded.checked_at) AS next_status
                                   FROM main.odcs_results recorded
                                  WHERE (recorded.format_version = 1)) followed
                          WHERE (NOT ((followed.stage = 'gate'::text) AND COALESCE(((followed.next_stage = 'test'::text) AND (followed.next_status = followed.status)), false)))) counted
                     LEFT JOIN ( SELECT written.c1 AS node_id,
                            written.c2 AS clauses
                           FROM ( VALUES ('model.shop.orders.v1'::text,'|dbt.build|id.column|cents.column|extra|enforced|end_date|id.required|'::text), ('model.shop.orders.v2'::text,'|dbt.build|state.column|id.column|cents.column|extra|enforced|primaryKey|state.enum|cents.minimum|rowCountChange|takings|id.relationship|cents.completeness|'::text), ('model.shop.payments.v1'::text,'|dbt.build|odd_amounts|id.column|cents.column|placed_at.column|extra|enforced|cents.minimum|'::text), ('source.shop.raw.checkouts'::text,'|dbt.build|id.column|cents.column|placed_at.column|extra|id.unique|placed_at.freshness|'::text)) written(c1, c2)) checked ON ((checked.node_id = counted.node_id)))
                  WHERE ((POSITION(((('|'::text || counted.clause) || '|'::text)) IN (checked.clauses)) > 0) OR (counted.checked_at >= '2026-12-27 10:42:05.277'::timestamp without time zone))) results
          WHERE ((results.status = ANY (ARRAY['fail'::text, 'error'::text])) OR ((results.status = ANY (ARRAY['pass'::text, 'warn'::text])) AND (results.stage <> 'blocked'::text)))
        ), episodes AS (
         SELECT verdicts.format_version,
            verdicts.invocation_id,
            verdicts.checked_at,
            verdicts.target_name,
            verdicts.node_id,
            verdicts.node_name,
            verdicts.contract_id,
            verdicts.contract_version,
            verdicts.owner,
            verdicts.clause,
            verdicts.check_type,
            verdicts.column_name,
            verdicts.stage,
            verdicts.status,
            verdicts.measured,
            verdicts.unit,
            verdicts.promised,
            verdicts.limit_value,
            verdicts.baseline_rows,
            verdicts.message,
            verdicts.next_stage,
            verdicts.next_status,
            verdicts.kept,
            (sum(verdicts.kept) OVER (PARTITION BY verdicts.node_id, verdicts.clause ORDER BY verdicts.checked_at ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) - verdicts.kept) AS episode
           FROM verdicts
        ), ranked AS (
         SELECT episodes.format_version,
            episodes.invocation_id,
            episodes.checked_at,
            episodes.target_name,
            episodes.node_id,
            episodes.node_name,
            episodes.contract_id,
            episodes.contract_version,
            episodes.owner,
            episodes.clause,
            episodes.check_type,
            episodes.column_name,
            episodes.stage,
            episodes.status,
            episodes.measured,
            episodes.unit,
            episodes.promised,
            episodes.limit_value,
            episodes.baseline_rows,
            episodes.message,
            episodes.next_stage,
            episodes.next_status,
            episodes.kept,
            episodes.episode,
            row_number() OVER (PARTITION BY episodes.node_id, episodes.clause, episodes.episode ORDER BY episodes.checked_at) AS step
           FROM episodes
        ), incidents AS (
         SELECT ranked.node_id,
            ranked.clause,
            max(
                CASE
                    WHEN (ranked.step = 1) THEN ranked.node_name
                    ELSE NULL::text
                END) AS node_name,
            max(
                CASE
                    WHEN (ranked.step = 1) THEN ranked.contract_id
                    ELSE NULL::text
                END) AS contract_id,
            max(
                CASE
                    WHEN (ranked.step = 1) THEN ranked.contract_version
                    ELSE NULL::text
                END) AS contract_version,
            max(
                CASE
                    WHEN (ranked.step = 1) THEN ranked.owner
                    ELSE NULL::text
                END) AS owner,
            max(
                CASE
                    WHEN (ranked.step = 1) THEN ranked.message
                    ELSE NULL::text
                END) AS message,
            min(ranked.checked_at) AS started_at,
            max(
                CASE
                    WHEN (ranked.kept = 1) THEN ranked.checked_at
                    ELSE NULL::timestamp without time zone
                END) AS recovered_at,
            count(
                CASE
                    WHEN (ranked.kept = 0) THEN 1
                    ELSE NULL::integer
                END) AS failed_runs,
            count(
                CASE
                    WHEN ((ranked.kept = 0) AND (ranked.stage = 'blocked'::text)) THEN 1
                    ELSE NULL::integer
                END) AS blocked_runs
           FROM ranked
          GROUP BY ranked.node_id, ranked.clause, ranked.episode
         HAVING (min(ranked.kept) = 0)
        )
 SELECT incidents.node_id,
    incidents.node_name,
    incidents.contract_id,
    incidents.contract_version,
    incidents.owner,
    incidents.clause,
    incidents.message,
    incidents.started_at,
    incidents.recovered_at,
    (incidents.recovered_at IS NULL) AS is_open,
    ((((((((((((incidents.recovered_at)::date - (incidents.started_at)::date) * 24))::double precision + date_part('hour'::text, incidents.recovered_at)) - date_part('hour'::text, incidents.started_at)) * (60)::double precision) + date_part('minute'::text, incidents.recovered_at)) - date_part('minute'::text, incidents.started_at)) * (60)::double precision) + floor(date_part('second'::text, incidents.recovered_at))) - floor(date_part('second'::text, incidents.started_at))) AS seconds_to_recovery,
    incidents.failed_runs,
    incidents.blocked_runs
   FROM incidents;
CREATE VIEW main.odcs_service_levels AS
 WITH in_window AS (
         SELECT results.format_version,
            results.invocation_id,
            results.checked_at,
            results.target_name,
            results.node_id,
            results.node_name,
            results.contract_id,
            results.contract_version,
            results.owner,
            results.clause,
            results.check_type,
            results.column_name,
            results.stage,
            results.status,
            results.measured,
            results.unit,
            results.promised,
            results.limit_value,
            results.baseline_rows,
            results.message,
            results.next_stage,
            results.next_status,
            row_number() OVER (PARTITION BY results.node_id, results.clause ORDER BY results.checked_at DESC) AS recency
           FROM ( SELECT counted.format_version,
                    counted.invocation_id,
                    counted.checked_at,
                    counted.target_name,
                    counted.node_id,
                    counted.node_name,
                    counted.contract_id,
                    counted.contract_version,
                    counted.owner,
                    counted.clause,
                    counted.check_type,
                    counted.column_name,
                    counted.stage,
                    counted.status,
                    counted.measured,
                    counted.unit,
                    counted.promised,
                    counted.limit_value,
                    counted.baseline_rows,
                    counted.message,
                    counted.next_stage,
                    counted.next_status
                   FROM (( SELECT followed.format_version,
                            followed.invocation_id,
                            followed.checked_at,
                            followed.target_name,
                            followed.node_id,
                            followed.node_name,
                            followed.contract_id,
                            followed.contract_version,
                            followed.owner,
                            followed.clause,
                            followed.check_type,
                            followed.column_name,
                            followed.stage,
                            followed.status,
                            followed.measured,
                            followed.unit,
                            followed.promised,
                            followed.limit_value,
                            followed.baseline_rows,
                            followed.message,
                            followed.next_stage,
                            followed.next_status
                           FROM ( SELECT recorded.format_version,
                                    recorded.invocation_id,
                                    recorded.checked_at,
                                    recorded.target_name,
                                    recorded.node_id,
                                    recorded.node_name,
                                    recorded.contract_id,
                                    recorded.contract_version,
                                    recorded.owner,
                                    recorded.clause,
                                    recorded.check_type,
                                    recorded.column_name,
                                    recorded.stage,
                                    recorded.status,
                                    recorded.measured,
                                    recorded.unit,
                                    recorded.promised,
                                    recorded.limit_value,
                                    recorded.baseline_rows,
                                    recorded.message,
                                    lead(recorded.stage) OVER (PARTITION BY recorded.node_id, recorded.clause ORDER BY recorded.checked_at) AS next_stage,
                                    lead(recorded.status) OVER (PARTITION BY recorded.node_id, recorded.clause ORDER BY recorded.checked_at) AS next_status
                                   FROM main.odcs_results recorded
                                  WHERE (recorded.format_version = 1)) followed
                          WHERE (NOT ((followed.stage = 'gate'::text) AND COALESCE(((followed.next_stage = 'test'::text) AND (followed.next_status = followed.status)), false)))) counted
                     LEFT JOIN ( SELECT written.c1 AS node_id,
                            written.c2 AS clauses
                           FROM ( VALUES ('model.shop.orders.v1'::text,'|dbt.build|id.column|cents.column|extra|enforced|end_date|id.required|'::text), ('model.shop.orders.v2'::text,'|dbt.build|state.column|id.column|cents.column|extra|enforced|primaryKey|state.enum|cents.minimum|rowCountChange|takings|id.relationship|cents.completeness|'::text), ('model.shop.payments.v1'::text,'|dbt.build|odd_amounts|id.column|cents.column|placed_at.column|extra|enforced|cents.minimum|'::text), ('source.shop.raw.checkouts'::text,'|dbt.build|id.column|cents.column|placed_at.column|extra|id.unique|placed_at.freshness|'::text)) written(c1, c2)) checked ON ((checked.node_id = counted.node_id)))
                  WHERE ((POSITION(((('|'::text || counted.clause) || '|'::text)) IN (checked.clauses)) > 0) OR (counted.checked_at >= '2026-12-27 10:42:06.331'::timestamp without time zone))) results
          WHERE ((results.check_type = ANY (ARRAY['freshness'::text, 'completeness'::text, 'arrived'::text, 'retention'::text])) AND (results.checked_at >= ((CURRENT_TIMESTAMP AT TIME ZONE 'UTC'::text) + ('1 day'::interval * ('-36500'::integer)::double precision))))
        ), counts AS (
         SELECT in_window.node_id,
            in_window.clause,
            max(
                CASE
                    WHEN (in_window.recency = 1) THEN in_window.node_name
                    ELSE NULL::text
                END) AS node_name,
            max(
                CASE
                    WHEN (in_window.recency = 1) THEN in_window.contract_id
                    ELSE NULL::text
                END) AS contract_id,
            max(
                CASE
                    WHEN (in_window.recency = 1) THEN in_window.contract_version
                    ELSE NULL::text
                END) AS contract_version,
            max(
                CASE
                    WHEN (in_window.recency = 1) THEN in_window.owner
                    ELSE NULL::text
                END) AS owner,
            max(
                CASE
                    WHEN (in_window.recency = 1) THEN in_window.check_type
                    ELSE NULL::text
                END) AS check_type,
            max(
                CASE
                    WHEN (in_window.recency = 1) THEN in_window.promised
                    ELSE NULL::text
                END) AS promised,
            count(
                CASE
                    WHEN (in_window.stage <> 'blocked'::text) THEN 1
                    ELSE NULL::integer
                END) AS checks,
            count(
                CASE
                    WHEN ((in_window.stage <> 'blocked'::text) AND (in_window.status <> 'pass'::text) AND ((in_window.status <> 'warn'::text) OR (in_window.check_type <> 'freshness'::text) OR (in_window.measured IS NULL) OR (in_window.measured > in_window.limit_value))) THEN 1
                    ELSE NULL::integer
                END) AS breaches,
            count(
                CASE
                    WHEN ((in_window.stage = 'blocked'::text) AND (in_window.status = 'fail'::text)) THEN 1
                    ELSE NULL::integer
                END) AS blocked_builds
           FROM in_window
          GROUP BY in_window.node_id, in_window.clause
        )
 SELECT counts.node_id,
    counts.node_name,
    counts.contract_id,
    counts.contract_version,
    counts.owner,
    counts.clause,
    counts.check_type,
    counts.promised,
    36500 AS window_days,
    counts.checks,
    counts.breaches,
    counts.blocked_builds,
    (((100 * (counts.checks - counts.breaches)))::double precision / (NULLIF(counts.checks, 0))::double precision) AS compliance_percent,
    (99.0)::double precision AS target_percent,
    ((((counts.checks)::numeric * ((100)::numeric - 99.0)))::double precision / (100)::double precision) AS allowed_breaches,
    ((100)::double precision - (((10000 * counts.breaches))::double precision / (NULLIF(((counts.checks)::numeric * ((100)::numeric - 99.0)), (0)::numeric))::double precision)) AS budget_remaining_percent
   FROM counts;
CREATE TABLE main.orders_v2 (
    state text,
    id integer NOT NULL,
    cents integer
);
CREATE VIEW main.orders AS
 SELECT orders_v2.id,
    orders_v2.cents
   FROM main.orders_v2;
CREATE TABLE main.payments (
    id integer,
    cents integer,
    placed_at timestamp with time zone
);
INSERT INTO main.checkouts VALUES
	(1, -1, '2026-12-27 23:41:48.34009+13'),
	(2, 0, '2026-12-27 23:41:48.34009+13'),
	(3, 1, '2026-12-27 23:41:48.34009+13'),
	(4, 2, '2026-12-27 23:41:48.34009+13');
INSERT INTO main.odcs_results VALUES
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'dbt.build', 'build', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'odd_amounts', 'dbt', NULL, 'build', 'pass', 0, 'rows', NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'dbt.build', 'build', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'dbt.build', 'build', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'id.column', 'column', 'id', 'test', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'cents.column', 'column', 'cents', 'test', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'placed_at.column', 'column', 'placed_at', 'test', 'pass', NULL, NULL, 'timestamptz', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'extra', 'extra', NULL, 'test', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'id.unique', 'unique', 'id', 'test', 'pass', 0, 'rows', 'unique values', 0, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'placed_at.freshness', 'freshness', 'placed_at', 'test', 'pass', 15.657, 'seconds', 'at most 1d', 86400, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'cents.minimum', 'minimum', 'cents', 'build', 'pass', 0, 'rows', 'at least 0', 0, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'id.column', 'column', 'id', 'build', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'cents.column', 'column', 'cents', 'build', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'placed_at.column', 'column', 'placed_at', 'build', 'pass', NULL, NULL, 'timestamptz', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'extra', 'extra', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'enforced', 'enforced', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'primaryKey', 'primaryKey', 'id', 'build', 'pass', 0, 'rows', 'a primary key', 0, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'state.enum', 'enum', 'state', 'build', 'pass', 0, 'rows', 'one of paid, {{ open }}', 0, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'cents.minimum', 'minimum', 'cents', 'build', 'pass', 0, 'rows', 'at least 0', 0, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'rowCountChange', 'rowCountChange', NULL, 'build', 'pass', NULL, 'percent', 'at most 50% (no earlier rows to compare with)', 50, 4, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'takings', 'sql', NULL, 'build', 'pass', 1000, 'value', 'less than 100000', 100000, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'id.relationship', 'relationship', 'id', 'build', 'pass', 0, 'rows', 'a match in checkouts.id', 0, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'cents.completeness', 'completeness', 'cents', 'build', 'pass', 100, 'percent', 'at least 90%', 90, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'state.column', 'column', 'state', 'build', 'pass', NULL, NULL, 'text', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'id.column', 'column', 'id', 'build', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'cents.column', 'column', 'cents', 'build', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'extra', 'extra', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'enforced', 'enforced', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'id.column', 'column', 'id', 'build', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'cents.column', 'column', 'cents', 'build', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'extra', 'extra', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'enforced', 'enforced', NULL, 'build', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'end_date', 'end_date', NULL, 'build', 'pass', NULL, NULL, '2099-01-31', NULL, NULL, NULL),
	(1, '8de9504b-2f71-4f11-b97b-37007918b5fd', '2026-12-27 10:41:47.307', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'id.required', 'required', 'id', 'build', 'pass', 0, 'rows', 'a value', 0, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'dbt.build', 'build', NULL, 'blocked', 'fail', NULL, NULL, NULL, NULL, NULL, 'the new rows breach the contract, and were not published'),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'dbt.build', 'build', NULL, 'blocked', 'fail', NULL, NULL, NULL, NULL, NULL, 'the new rows breach the contract, and were not published'),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v1', 'orders', 'orders', '1.0.0', 'checkout', 'dbt.build', 'build', NULL, 'build', 'skipped', NULL, NULL, NULL, NULL, NULL, 'dbt skipped the model after an earlier failure'),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'id.column', 'column', 'id', 'test', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'cents.column', 'column', 'cents', 'test', 'pass', NULL, NULL, 'integer', NULL, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'placed_at.column', 'column', 'placed_at', 'test', 'pass', NULL, NULL, 'timestamptz', NULL, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'extra', 'extra', NULL, 'test', 'pass', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'id.unique', 'unique', 'id', 'test', 'pass', 0, 'rows', 'unique values', 0, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'source.shop.raw.checkouts', 'raw.checkouts', 'checkouts', '1.0.0', 'storefront', 'placed_at.freshness', 'freshness', 'placed_at', 'test', 'pass', 13.661, 'seconds', 'at most 1d', 86400, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.payments.v1', 'payments', 'payments', '1.0.0', 'finance', 'cents.minimum', 'minimum', 'cents', 'blocked', 'fail', 1, 'rows', 'at least 0', 0, NULL, 'cents is out of range in 1 row, the contract promises at least 0'),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'primaryKey', 'primaryKey', 'id', 'blocked', 'pass', 0, 'rows', 'a primary key', 0, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'state.enum', 'enum', 'state', 'blocked', 'pass', 0, 'rows', 'one of paid, {{ open }}', 0, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'cents.minimum', 'minimum', 'cents', 'blocked', 'fail', 1, 'rows', 'at least 0', 0, NULL, 'cents is out of range in 1 row, the contract promises at least 0'),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'rowCountChange', 'rowCountChange', NULL, 'blocked', 'pass', 0, 'percent', 'at most 50%', 50, 4, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'takings', 'sql', NULL, 'blocked', 'pass', 2, 'value', 'less than 100000', 100000, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'id.relationship', 'relationship', 'id', 'blocked', 'pass', 0, 'rows', 'a match in checkouts.id', 0, NULL, NULL),
	(1, '7b647ab5-c6ee-4122-b38f-8a25a88bab3e', '2026-12-27 10:42:10.825', 'dev', 'model.shop.orders.v2', 'orders', 'orders', '2.0.0', 'checkout', 'cents.completeness', 'completeness', 'cents', 'blocked', 'pass', 100, 'percent', 'at least 90%', 90, NULL, NULL);
INSERT INTO main.orders_v2 VALUES
	('paid', 1, 100),
	('paid', 2, 200),
	('paid', 3, 300),
	('paid', 4, 400);
INSERT INTO main.payments VALUES
	(1, 100, '2026-12-27 23:41:25.571236+13'),
	(2, 200, '2026-12-27 23:41:25.571236+13'),
	(3, 300, '2026-12-27 23:41:25.571236+13'),
	(4, 400, '2026-12-27 23:41:25.571236+13');
ALTER TABLE ONLY main.orders_v2
    ADD CONSTRAINT orders_v2__dbt_tmp_pkey PRIMARY KEY (id);
