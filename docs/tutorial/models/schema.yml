models:
  - name: orders
    description: One row for each order.
    config:
      meta: {owner: checkout}
    columns:
      - name: order_id
        data_tests: [unique, not_null]
