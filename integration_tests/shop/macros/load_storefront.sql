{#- Stands in for the tool that copies the storefront's checkouts into the warehouse: 1,000 rows, the newest from now.
    Variables stage an incident: `hours_behind` stalls the copy, `lost_totals_percent` drops totals, `reopened` sets
    old checkouts back to placed, `in_cents` multiplies yesterday's totals by 100, and `checkouts` adds rows, the first
    of them paid with a voucher. -#}
{% macro load_storefront() %}
  {% set checkouts = var('checkouts', 1000) %}
  create schema if not exists storefront;
  create table if not exists storefront.checkouts (
    checkout_id bigint, email text, country text, state text, total_cents bigint, payment_method text, created_at timestamptz
  );
  delete from storefront.checkouts;
  insert into storefront.checkouts
  select
    10000 + n,
    'customer' || (n * 7 % 240) || '@example.com',
    case n * 7 % 240 % 4 when 0 then 'DE' when 1 then 'FR' when 2 then 'GB' else 'US' end,
    case when n % 25 = 0 then 'cancelled' when n > 980 or n <= {{ var('reopened', 0) }} then 'placed'
      when n > 900 then 'shipped' else 'delivered' end,
    case when n % 100 >= {{ var('lost_totals_percent', 0) }} then 499 + n * 3571 % 24000 end,
    case when n = 1001 then 'voucher' when n % 5 = 0 then 'transfer' when n % 5 = 1 then 'wallet' else 'card' end,
    now() - ({{ checkouts }} - n) * interval '40 minutes' - interval '{{ var("hours_behind", 0) }} hours'
  from generate_series(1, {{ checkouts }}) as numbers (n);
  {% if var('in_cents', false) %}
  update storefront.checkouts set total_cents = total_cents * 100
  where cast(created_at at time zone 'UTC' as date) = cast(now() at time zone 'UTC' as date) - 1;
  {% endif %}
{% endmacro %}
