"""The names of the ways to write dates and numbers. It imports nothing, so --help is quick."""

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = DATE_ORDERS = "day-first", "month-first", "year-first"
POINT, COMMA = DECIMAL_MARKS = "point", "comma"
