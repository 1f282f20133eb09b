-- Stands in for a source: one order an hour, up to now.
select
    n as order_id,
    ['paid', 'paid', 'shipped', 'returned'][1 + n % 4] as status,
    ['web', 'app'][1 + n % 2] as channel,
    500 + n * 37 % 9000 as amount_cents,
    now() - to_hours(1000 - n) as ordered_at
from generate_series(1, 1000) as numbers(n)
