select
    order_id,
    status,
    cast(amount_cents / 100 as decimal(12,2)) as amount,
    ordered_at
from {{ ref('stg_orders') }}
