"""The choices of the options about a table. It imports nothing, so --help is quick."""

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = DATE_ORDERS = "day-first", "month-first", "year-first"
POINT, COMMA = DECIMAL_MARKS = "point", "comma"
SKIP, MAJORITY = FOR_UNLABELLED = "skip", "majority"
