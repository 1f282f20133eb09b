# Each promise is judged at fixed moments, in UTC. A case is: now, the element's values, the status, and words of the
# message. `N x` repeats a value. `zoned` is a timestamptz, `local` a timestamp in Berlin, and `day` a date.
- level: {property: timeOfAvailability, value: "09:00-08:00", element: zoned}
  cases:
    - ["2030-01-10 16:59", ["2030-01-08 08:00"], pass]
    - ["2030-01-10 17:00", ["2030-01-08 08:00"], fail, "late since 2030-01-10 17:00 UTC, the contract promises new data by 09:00-08:00 each day"]
    - ["2030-01-10 17:00", ["2030-01-09 07:59"], fail]  # still the 8th there
    - ["2030-01-10 17:00", ["2030-01-09 08:00"], pass]
    - ["2030-01-10 16:59", ["2030-01-08 07:59"], fail, "late since 2030-01-09 17:00"]
    - ["2030-01-10 17:00", ["2030-01-08 08:00", "2031-01-01 00:00"], fail]
    - ["2030-01-10 17:00", [], fail, "has no value"]
- level: {property: timeOfAvailability, value: "02:00+13:00", element: day}
  cases:
    - ["2030-02-28 13:00", ["2030-02-28"], pass]
    - ["2030-02-28 13:00", ["2030-03-01"], pass]  # today there, and tomorrow in UTC
    - ["2030-02-28 13:00", ["2030-02-27"], fail]
    - ["2030-02-28 12:59", ["2030-02-27"], pass]
- level: {property: timeOfAvailability, value: "09:00", element: local}
  cases:  # summer time begins on March 31, and ends on October 27
    - ["2030-03-30 07:59", ["2030-03-28 23:59"], pass]
    - ["2030-03-31 06:59", ["2030-03-29 23:59"], pass]
    - ["2030-03-31 07:00", ["2030-03-29 23:59"], fail]
    - ["2030-10-27 07:59", ["2030-10-25 00:00"], pass]
    - ["2030-10-27 08:00", ["2030-10-25 00:00"], fail]
- level: {property: timeOfAvailability, value: "09:00", element: day, scheduler: cron, schedule: "0 0 * * MON-FRI"}
  cases:  # January 4 is a Friday
    - ["2030-01-06 12:00", ["2030-01-03"], pass]
    - ["2030-01-07 09:00", ["2030-01-03"], fail]
    - ["2030-01-07 09:00", ["2030-01-04"], pass]
    - ["2030-01-08 09:00", ["2030-01-04"], fail]
- level: {property: latency, value: 2, unit: h, element: zoned, schedule: "0 9 * * 6"}
  cases:
    - ["2030-01-11 12:00", ["2030-01-05 07:00"], pass]
    - ["2030-01-11 12:00", ["2030-01-05 06:59"], fail, "late since 2030-01-05 09:00 UTC, the contract promises at most 2h on the schedule `0 9 * * 6`"]
    - ["2030-01-12 09:00", ["2030-01-05 07:00"], fail]
- level: {property: frequency, value: 1, unit: d, element: local, schedule: "30 6 L * *"}
  cases:
    - ["2032-02-29 05:29", ["2032-01-31 00:00"], pass]
    - ["2032-02-29 05:30", ["2032-01-31 00:00"], warn]
    - ["2030-03-31 04:30", ["2030-02-28 00:00"], warn]
- level: {property: latency, value: 2, unit: h, element: zoned, schedule: "0 30 * * *"}  # not cron
  cases:
    - ["2030-01-11 12:00", ["2030-01-11 10:00"], pass]
    - ["2030-01-11 12:00", ["2030-01-11 09:59"], fail]
- level: {property: throughput, value: 2, unit: rows/day, element: day}
  cases:
    - ["2030-03-02 12:00", ["2 x 2030-02-28", "2 x 2030-03-01"], pass]
    - ["2030-03-02 12:00", ["2030-02-27", "2 x 2030-03-01", "2030-03-02"], fail, "too few rows on 2030-02-27 (1), 2030-02-28 (0), the contract promises at least 2 rows each day"]
    - ["2030-03-02 12:00", ["2030-01-01"], fail, "on 2030-02-23 (0),"]
    - ["2030-03-02 12:00", ["2030-03-02"], skipped]
- level: {property: throughput, value: 2, unit: rows/day, element: local}
  window: 2d
  cases:
    - ["2030-04-01 00:00", ["2030-01-01 00:00", "2030-03-31 00:00", "2030-03-31 23:59"], pass]
    - ["2030-04-01 00:00", ["2030-01-01 00:00", "2030-03-31 00:00", "2030-04-01 00:00"], fail, "on 2030-03-31 (1),"]
    - ["2030-04-01 00:00", ["2030-03-31 23:00"], skipped]
- level: {property: throughput, value: 2, unit: rows/day, element: zoned}
  window: 1d  # which holds no complete day
  cases:
    - ["2030-01-10 12:00", ["2030-01-01 00:00", "2030-01-09 01:00"], fail, "on 2030-01-09 (1),"]
    - ["2030-01-10 12:00", ["2030-01-01 00:00", "2 x 2030-01-09 01:00"], pass]
- level: {property: throughput, value: 1, unit: rows/hour, element: local}
  window: 3h
  cases:
    - ["2030-03-31 02:30", ["2030-03-01 00:00", "2030-03-31 01:30", "2030-03-31 03:30"], pass]
    - ["2030-10-27 02:30", ["2030-03-01 00:00", "2030-10-27 02:30"], pass]
    - ["2030-03-31 02:30", ["2030-03-01 00:00", "2030-03-31 01:30"], fail, "in the hour from 2030-03-31 03:00 (0),"]
- level: {property: th, value: 1 rows per week, element: zoned}
  window: 15d
  cases:
    - ["2030-01-14 00:00", ["2029-01-01 00:00", "2029-12-31 00:00", "2030-01-13 23:59"], pass]
    - ["2030-01-14 00:00", ["2029-01-01 00:00", "2030-01-07 00:00"], fail, "in the week from 2029-12-31 (0),"]
# The values here are a row's time and its arrival.
- level: {property: latency, value: 1h, element: zoned, customProperties: [{property: dbt, value: {arrived_at: arrived, percentile: 75}}]}
  cases:
    - ["2030-01-10 12:00", ["3 x 2030-01-05 10:00/2030-01-05 11:00", "2030-01-05 01:00/2030-01-05 11:00"], pass]
    - ["2030-01-10 12:00", ["2 x 2030-01-05 10:00/2030-01-05 11:00", "2030-01-05 09:59/2030-01-05 11:00"], fail, "66.67% of the rows arrived within 1h of their zoned, the contract promises 75%"]
    - ["2030-01-10 12:00", ["2030-01-05 10:00/2030-01-05 11:00", "2030-01-01 00:00/2030-01-04 11:00"], pass]
    - ["2030-01-10 12:00", ["2031-01-01 00:00/2031-01-01 00:00", "2030-01-05 01:00/2030-01-05 11:00"], fail]
    - ["2030-01-10 12:00", [], pass]
- level: {property: latency, value: 1h, element: local, customProperties: [{property: dbt, value: {arrived_at: arrived}}]}
  window: 30d
  cases:
    - ["2030-04-01 12:00", ["2030-03-31 01:30/2030-03-31 01:30", "2030-03-31 03:30/2030-03-31 02:30", "2030-01-01 00:00/2030-04-01 00:00"], pass]
    - ["2030-04-01 12:00", ["2030-03-31 03:30/2030-03-31 02:31"], fail]
    - ["2030-04-01 12:00", ["2030-03-31 03:30/never"], skipped, "no recent row has both local and an arrival"]
    - ["2030-04-01 12:00", ["2030-03-20 03:30/2030-03-21 00:00", "2030-03-31 03:30/2030-03-31 02:30"], fail]
