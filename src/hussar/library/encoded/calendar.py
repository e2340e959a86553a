"""The proleptic Gregorian calendar, with months and days counted from the start of 1970.

A year that starts in March has its leap day last, so that its months repeat a pattern of 153 days in each five. The
operands are `np.int64`, whose arithmetic never raises.
"""

from __future__ import annotations

from typing import Any

_ERA = 146097  # days, in 400 years
_EPOCH = 719468  # days from March of the year 0
_MONTHS = 1970 * 12 - 2  # likewise


def days_of_months(months: Any) -> Any:
    year, month = (months + _MONTHS) // 12, (months + _MONTHS) % 12
    return 365 * year + (year >> 2) - year // 100 + year // 400 + (153 * month + 2) // 5 - _EPOCH


def months_of_days(days: Any) -> Any:
    era, day = (days + _EPOCH) // _ERA, (days + _EPOCH) % _ERA
    year = (day - day // 1460 + day // 36524 - day // (_ERA - 1)) // 365
    day -= 365 * year + (year >> 2) - year // 100
    return 12 * (400 * era + year) + (5 * day + 2) // 153 - _MONTHS
