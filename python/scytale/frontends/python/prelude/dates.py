"""`datetime.date`, and a `timedelta` of whole days."""

from __future__ import annotations

import calendar
import datetime
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from scytale.frontends.python.model.intrinsics import written
from scytale.frontends.python.model.symbols import Record, Value
from scytale.frontends.python.prelude.core import Compared, assume, is_integer, lift
from scytale.values.annotations import pack_date

FIRST, LAST = pack_date(datetime.date.min), pack_date(datetime.date.max)
_LAST_ORDINAL = datetime.date.max.toordinal()
_MOST_DAYS = datetime.timedelta.max.days
_MONTH_LENGTHS = (0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_DAYS_BEFORE_MONTH = (0, *itertools.accumulate(_MONTH_LENGTHS))
# A table of the years needs no bootstrap, and dividing by 100 needs several.
_IS_LEAP = np.array([calendar.isleap(year) for year in range(datetime.MAXYEAR + 1)])
_DAYS_BEFORE_YEAR = np.append([0, 0], np.cumsum(365 + _IS_LEAP[1:-1])).astype(np.uint32)
_WEEKDAY_BEFORE_YEAR = ((_DAYS_BEFORE_YEAR + 6) % 7).astype(np.uint8)
# These start in March, so that a leap day is the last of its year.
_MONTHS_AND_DAYS = tuple(
    pack_date(datetime.date(2003, 3, 1) + datetime.timedelta(n)) % 1024 for n in range(366)
)
_DAYS_IN_400_YEARS, _DAYS_IN_4_YEARS = 146_097, 1461


class _Ordered(Compared):
    """Compares by one integer."""

    def __sort_key__(self) -> Any:
        return getattr(self, str(self.key))

    def _compare(self, test: Callable[[Any, Any], Any], other: Any) -> Any:
        other = lift(other)
        if type(other) is not type(self) or not isinstance(other, _Ordered):
            return NotImplemented
        return test(self.__sort_key__(), other.__sort_key__())


def _in_days(value: Any) -> Any:
    """NumPy's dates and differences of whole days, as Python's."""
    is_numpy = isinstance(value, np.datetime64 | np.timedelta64)
    return value.item() if is_numpy and np.datetime_data(value.dtype)[0] == "D" else value


@dataclass(frozen=True, eq=False)
class Date(_Ordered):
    _packed: int
    """As `pack_date` gives it."""

    key = "_packed"

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        value = _in_days(value)
        return Record(cls, {"_packed": pack_date(value)}) if type(value) is datetime.date else None

    @classmethod
    def python_type(cls, record: Record) -> type:
        return datetime.date

    @property
    def year(self) -> Any:
        return assume(self._packed >> 10, datetime.MINYEAR, datetime.MAXYEAR)

    @property
    def month(self) -> Any:
        return assume(self._packed >> 6 & 15, 1, 12)

    @property
    def day(self) -> Any:
        return assume(self._packed & 31, 1, 31)

    def _day_of_year(self) -> Any:
        return (
            _DAYS_BEFORE_MONTH[self.month] + int((self.month > 2) & _IS_LEAP[self.year]) + self.day
        )

    def toordinal(self) -> Any:
        return assume(int(_DAYS_BEFORE_YEAR[self.year]) + self._day_of_year(), 1, _LAST_ORDINAL)

    def weekday(self) -> Any:
        return (int(_WEEKDAY_BEFORE_YEAR[self.year]) + self._day_of_year()) % 7

    def isoweekday(self) -> Any:
        return self.weekday() + 1

    def replace(self, year: Any = None, month: Any = None, day: Any = None) -> Date:
        year = self.year if year is None else year
        return _date(year, self.month if month is None else month, self.day if day is None else day)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, datetime.timedelta):
            return NotImplemented
        ordinal = self.toordinal() + other.days
        if not 1 <= ordinal <= _LAST_ORDINAL:
            raise OverflowError("date value out of range")
        return _at_ordinal(ordinal)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, Date):
            return Delta(self.toordinal() - other.toordinal())
        if not isinstance(other, datetime.timedelta):
            return NotImplemented
        return self + Delta(-other.days)


@dataclass(frozen=True, eq=False)
class Delta(_Ordered):
    days: int

    key = "days"
    seconds = microseconds = 0

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        value = _in_days(value)
        is_whole = type(value) is datetime.timedelta and value == datetime.timedelta(value.days)
        return Record(cls, {"days": value.days}) if is_whole else None

    @classmethod
    def python_type(cls, record: Record) -> type:
        return datetime.timedelta

    def total_seconds(self) -> float:
        return float(self.days * 86_400)

    def __bool__(self) -> bool:
        return bool(self.days)

    def __neg__(self) -> Delta:
        return Delta(-self.days)

    def __abs__(self) -> Delta:
        return Delta(abs(self.days))

    def __add__(self, other: Any) -> Any:
        return _delta(self.days + other.days) if isinstance(other, Delta) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return _delta(self.days - other.days) if isinstance(other, Delta) else NotImplemented

    def __mul__(self, other: Any) -> Any:
        return _delta(self.days * int(other)) if is_integer(other) else NotImplemented

    __rmul__ = __mul__

    def __floordiv__(self, other: Any) -> Any:
        return self.days // other.days if isinstance(other, Delta) else NotImplemented

    def __truediv__(self, other: Any) -> Any:
        return self.days / other.days if isinstance(other, Delta) else NotImplemented

    def __mod__(self, other: Any) -> Any:
        return Delta(self.days % other.days) if isinstance(other, Delta) else NotImplemented


def _delta(days: Any = 0, *, weeks: Any = 0) -> Delta:
    if not is_integer(days) or not is_integer(weeks):
        raise TypeError("a timedelta that depends on an argument must be of whole days")
    total = int(days) + 7 * int(weeks)
    if not -_MOST_DAYS <= total <= _MOST_DAYS:
        raise OverflowError("the timedelta is out of range")
    return Delta(assume(total, -_MOST_DAYS, _MOST_DAYS))


def _packed(year: Any, month_and_day: Any) -> Date:
    return Date(assume(assume(year, 1, datetime.MAXYEAR) << 10 | month_and_day, FIRST, LAST))


def _date(year: Any, month: Any, day: Any) -> Date:
    year, month, day = int(year), int(month), int(day)
    if not 1 <= year <= datetime.MAXYEAR or not 1 <= month <= 12 or day < 1:
        raise ValueError("there is no such date")
    month = assume(month, 1, 12)
    if day > _MONTH_LENGTHS[month] + int(
        month == 2 and _IS_LEAP[assume(year, 1, datetime.MAXYEAR)]
    ):
        raise ValueError("there is no such date")
    return _packed(year, month << 6 | assume(day, 1, 31))


def _from_ordinal(ordinal: Any, /) -> Date:
    if not 1 <= ordinal <= _LAST_ORDINAL:
        raise ValueError("there is no such date")
    return _at_ordinal(ordinal)


def _at_ordinal(ordinal: Any) -> Date:
    """Counts in quarters of a day, in which each century and each year has one length."""
    quarters = 4 * (assume(ordinal, 1, _LAST_ORDINAL) + 305) + 3
    centuries, rest = divmod(quarters, _DAYS_IN_400_YEARS)
    years, rest = divmod(assume(rest | 3, 0, _DAYS_IN_400_YEARS + 2), _DAYS_IN_4_YEARS)
    day = rest >> 2
    return _packed(100 * centuries + years + (day >= 306), _MONTHS_AND_DAYS[day])


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    datetime.date: written(_date),
    datetime.date.fromordinal: written(_from_ordinal),
    datetime.timedelta: written(_delta),
}
