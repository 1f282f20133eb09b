select cast('paid' as text) as state, id, cents from {{ source('raw', 'checkouts') }}
