apiVersion: v3.1.0
kind: DataContract
id: customers
name: Customers
version: 1.0.0
status: active
domain: sales
description:
  purpose: Everyone who has placed an order.
  limitations: A person with two email addresses is two customers.
team:
  name: growth
  members:
    - {username: growth@example.com, role: owner}
schema:
  - name: customers
    physicalType: table
    description: One row for each customer.
    properties:
      - name: customer_id
        description: A hash of the email address.
        logicalType: string
        physicalType: text
        primaryKey: true
        classification: pseudonymous
      - name: email
        description: In lower case.
        logicalType: string
        physicalType: text
        required: true
        unique: true
        classification: restricted
        logicalTypeOptions: {format: email}
      - name: country
        description: An ISO 3166 code.
        logicalType: string
        physicalType: text
        logicalTypeOptions: {pattern: "^[A-Z]{2}$"}
      - name: first_ordered_at
        description: When the first order was placed.
        logicalType: timestamp
        physicalType: timestamptz
        required: true
      - name: order_count
        description: Cancelled orders count too.
        logicalType: integer
        physicalType: bigint
        required: true
        logicalTypeOptions: {minimum: 1}
slaProperties:
  - {property: latency, value: 60, unit: d, element: customers.first_ordered_at}
