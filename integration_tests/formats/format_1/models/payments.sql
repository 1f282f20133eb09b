{{ config(materialized='incremental', unique_key='id') }}

select id, cents, placed_at from {{ source('raw', 'checkouts') }}
