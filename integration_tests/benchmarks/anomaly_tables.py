"""Tables to replay day by day, and the faults to inject. Each has `ts`, `amount`, `kind` and `note`, in DuckDB."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

START, PAST = date(2013, 1, 1), 100  # Elementary's weekday seasonality reads 98 days
FLAT, SHOP = (1,) * 7, (1, 0.9, 0.9, 1, 1.2, 1.7, 1.4)
CLINIC, KIOSK = (1.3, 1.1, 1, 1, 0.9, 0.4, 0.25), (0.8, 0.8, 0.9, 1, 1.3, 1.4, 0.8)
PAYROLL, BAKERY = (1.1, 1, 1, 1, 1.4, 0.3, 0.2), (0.7, 0.9, 0.9, 1, 1.1, 1.5, 1.3)
HELPDESK, CINEMA = (1.4, 1.2, 1.1, 1, 0.9, 0.3, 0.3), (0.8, 1, 0.8, 0.9, 1.2, 1.6, 1.3)
FLORIST = (0.9, 0.8, 0.9, 1, 1.4, 1.5, 0.7)


class Shape(NamedTuple):
    rows: int
    week: tuple[float, ...] = FLAT
    growth: float = 0  # a day
    tail: float = 0.6  # the deviation of the amounts' logarithms
    noise: float = 0.05  # that of a day's rows and prices, beyond chance


MADE = {
    "development": {
        "weekly": Shape(500, SHOP),
        "growing": Shape(150, growth=0.01),
        "small": Shape(30),
        "heavy": Shape(400, tail=2),
        "clinic": Shape(600, CLINIC, noise=0.06),
        "launch": Shape(80, SHOP, growth=0.012, tail=1.2),
        "kiosk": Shape(35, KIOSK),
        "claims": Shape(250, tail=2.2, noise=0.08),
        "payroll": Shape(900, PAYROLL, noise=0.04),
        "app": Shape(120, SHOP, growth=0.008, tail=0.9),
        "bakery": Shape(40, BAKERY),
        "invoices": Shape(350, tail=2.4, noise=0.07),
    },
    "held-out": {
        "helpdesk": Shape(700, HELPDESK, noise=0.05),
        "courses": Shape(100, CINEMA, growth=0.009, tail=1),
        "florist": Shape(45, FLORIST),
        "donations": Shape(300, tail=2.3, noise=0.07),
    },
}
AIRPORTS = ["EWR", "JFK", "LGA"]
HOLIDAYS = {
    "2013-05-26": "Memorial Day weekend",
    "2013-07-04": "Independence Day",
    "2013-07-05": "Independence Day",
    "2013-09-01": "Labor Day weekend",
    **dict.fromkeys(("2013-11-28", "2013-11-29"), "Thanksgiving"),
    **dict.fromkeys(("2013-12-24", "2013-12-25", "2013-12-31"), "Christmas and New Year"),
    **dict.fromkeys(("1997-05-25", "1998-05-24"), "Memorial Day weekend"),
    **dict.fromkeys(("1997-07-04", "1997-07-05"), "Independence Day"),
    "1997-08-31": "Labor Day weekend",
    **dict.fromkeys(("1997-11-27", "1997-11-28"), "Thanksgiving"),
    **dict.fromkeys(("1997-12-24", "1997-12-25", "1997-12-31"), "Christmas and New Year"),
}
# What becomes of the judged day's rows. `luck` is a random number from 0 to 1, and `{rare}` the second commonest kind.
FAULTS = {
    "hundredfold": "select * replace (amount * 100 as amount) from {rows}",
    "tenfold": "select * replace (amount * 10 as amount) from {rows}",
    "null spike": "select * replace (case when luck >= 0.4 then amount end as amount) from {rows}",
    "lost half": "select * from {rows} and luck < 0.5",
    "doubled load": "select * from {rows} union all select * from {rows}",
    "shifted mix": "select * replace (case when luck < 0.4 then '{rare}' else kind end as kind) from {rows}",
}


class Case(NamedTuple):
    table: str
    day: date
    fault: str | None = None
    event: str | None = None  # what really happened on that day

    def select(self, kinds, judged_on=None):
        """The table as it stood at the end of the day, moved in time so that this is `judged_on`."""
        rows = f"main.{self.table} where cast(ts as date) = '{self.day}'"
        last = FAULTS.get(self.fault, "select * from {rows}").format(rows=rows, rare=kinds[1])
        moved = f"ts + interval {((judged_on or self.day) - self.day).days} day as ts"
        past = f"select * from main.{self.table} where ts < '{self.day}'"
        return f"select {moved}, amount, kind, note from ({past} union all {last})"


def make_table(warehouse, folder, name, shape, days):
    chance, file = random.Random(name), Path(folder) / f"{name}.csv"
    with file.open("w", newline="") as output:
        for number in range(PAST + days):
            day = START + timedelta(number)
            season = shape.week[day.weekday()]
            mean = shape.rows * season * (1 + shape.growth) ** number * chance.lognormvariate(0, shape.noise)
            price = 3.5 + 0.2 * (season - 1) + chance.gauss(0, shape.noise)
            csv.writer(output).writerows(
                (
                    f"{day} {chance.randrange(24):02}:00:00",
                    round(chance.lognormvariate(price, shape.tail), 2),
                    chance.choices(["web", "store", "partner"], [6 * season, 3, 1])[0],
                    "gift" if chance.random() < 0.7 else "",
                    chance.random(),
                )
                for _ in range(round(chance.gauss(mean, mean**0.5)))
            )
    warehouse.sql(f"create table main.{name} as from read_csv('{file}', names = [ts, amount, kind, note, luck])")
    return [Case(name, START + timedelta(PAST + number)) for number in range(days)]


def load_flights(warehouse, file, airport):
    """A real event is a holiday, or a day on which a tenth of the flights were cancelled."""
    warehouse.sql(f"""create table main.{airport} as
      select make_timestamp(year, month, day, hour, minute, 0) as ts, cast(air_time as double) as amount,
        carrier as kind, tailnum as note, hash(month, day, flight, carrier) % 1000 / 1000 as luck, dep_time
      from read_csv('{file}', nullstr = 'NA') where origin = '{airport}'""")
    days = warehouse.sql(
        f"select cast(ts as date), 1 - count(dep_time) / count(*) from main.{airport} group by 1 order by 1"
    )
    return [
        Case(airport, day, event=f"{share:.0%} cancelled" if share >= 0.1 else HOLIDAYS.get(str(day)))
        for day, share in days[PAST:]
    ]


def load_purchases(warehouse, file):
    """The purchases of a music shop's customers. Their kind is the number of CDs: one, two or more."""
    warehouse.sql(f"""create table main.cdnow as
      select strptime(cell[2], '%Y%m%d') as ts, cast(cell[4] as double) as amount,
        'cds_' || least(cast(cell[3] as integer), 3) as kind, cell[1] as note, hash(line) % 1000 / 1000 as luck
      from (select line, regexp_split_to_array(trim(line), ' +') as cell
        from read_csv('{file}', columns = {{line: text}}, header = true, auto_detect = false))""")
    days = warehouse.sql("select distinct cast(ts as date) from main.cdnow order by 1")
    return [Case("cdnow", day, event=HOLIDAYS.get(str(day))) for (day,) in days[PAST:]]


def with_faults(days, each):
    """The days, and each fault on so many of those with no real event."""
    chance, ordinary = random.Random(days[0].table), [case for case in days if not case.event]
    return days + [case._replace(fault=fault) for fault in FAULTS for case in chance.sample(ordinary, each)]
