apiVersion: v3.2.0
kind: DataContract
id: orders
name: Orders
version: 1.0.0
status: active
domain: sales
tags: [finance]
description:
  purpose: Every order and its revenue, for finance and for forecasts.
  usage: Leave out cancelled orders when you add up revenue.
team:
  name: checkout
  members:
    - {username: checkout@example.com, role: owner}
support:
  - {channel: checkout-data, tool: email, url: "mailto:checkout@example.com"}
schema:
  - name: orders
    physicalType: table
    description: One row for each order.
    # A property keeps its `id` through a rename, so that an old version can be served from a new one.
    properties:
      - id: order_key
        name: order_id
        description: The number on the invoice.
        logicalType: integer
        physicalType: bigint
        primaryKey: true
      - id: order_customer
        name: customer_id
        description: Who ordered.
        logicalType: string
        physicalType: text
        required: true
        classification: pseudonymous
        relationships:
          - to: customers.customer_id
      - id: order_state
        name: status
        description: Where the order is now.
        logicalType: string
        physicalType: text
        required: true
        enum: [{value: placed}, {value: shipped}, {value: delivered}, {value: cancelled}]
      - id: order_revenue
        name: revenue_usd
        description: What the customer pays, with tax.
        logicalType: number
        physicalType: numeric(12, 2)
        criticalDataElement: true
        logicalTypeOptions: {minimum: 0}
      - id: order_time
        name: ordered_at
        description: When the customer confirmed.
        logicalType: timestamp
        physicalType: timestamptz
        required: true
    quality:
      - {id: enough_orders, metric: rowCount, mustBeGreaterThan: 100}
slaProperties:
  - {property: completeness, value: 99, unit: percent, element: orders.revenue_usd}
  - {property: latency, value: 24, unit: h, element: orders.ordered_at}
