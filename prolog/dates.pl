:- module(dates,
          [ day_number/2,               % +Date, -Number
            date_add/3,                 % +Date, +Period, -Later
            periods_between/4           % +Unit, +From, +To, -Count
          ]).
:- set_prolog_flag(optimise, true).

/** <module> Dates of the Gregorian calendar, written date(Year, Month, Day)

There is one rule for the ends of months: a day that the month does not have becomes its last day.
So a month after 31 January is 28 or 29 February, and whoever was born on 29 February is a year
older on 28 February.
*/

%!  day_number(+Date, -Number) is det.
%
%   Number counts days from 1 March of the year 0. A date that does not exist is an error.

day_number(Date, Number) :-
    parts(Date, Year, Month, Day),
    Y is Year-(14-Month)//12,
    Number is 365*Y + Y div 4 - Y div 100 + Y div 400 + (153*((Month+9) mod 12)+2)//5 + Day-1.

parts(Date, Year, Month, Day) :-
    (   Date = date(Year, Month, Day),
        integer(Year), integer(Month), integer(Day),
        Month >= 1, Month =< 12, Day >= 1,
        ( Day =< 28 -> true ; month_length(Year, Month, Length), Day =< Length )
    ->  true
    ;   throw(error(type_error(date, Date), _))
    ).

numbered_day(Number, date(Year, Month, Day)) :-
    Centuries is (4*Number+3) div 146097,
    InCentury is Number - 146097*Centuries div 4,
    Years is (4*InCentury+3)//1461,
    InYear is InCentury - 1461*Years//4,
    FromMarch is (5*InYear+2)//153,
    Day is InYear - (153*FromMarch+2)//5 + 1,
    Month is (FromMarch+2) mod 12 + 1,
    Year is 100*Centuries + Years + FromMarch//10.

month_length(Year, Month, Length) :-
    (   Month =\= 2
    ->  Length is 30 + (Month + Month//8) mod 2
    ;   Year mod 4 =:= 0, ( Year mod 100 =\= 0 ; Year mod 400 =:= 0 )
    ->  Length = 29
    ;   Length = 28
    ).

%!  date_add(+Date, +Period, -Later) is det.
%
%   Period is Count-Unit, where Unit is `days`, `weeks`, `months` or `years`.

date_add(Date, Count-Unit, Later) :-
    day_number(Date, Number),
    must_be(integer, Count),
    unit(Unit, Base, Size),
    (   Base == days
    ->  Then is Number+Count*Size,
        numbered_day(Then, Later)
    ;   Date = date(Year0, Month0, Day0),
        Months is 12*Year0 + Month0-1 + Count*Size,
        Year is Months div 12,
        Month is Months mod 12 + 1,
        month_length(Year, Month, Length),
        Day is min(Day0, Length),
        Later = date(Year, Month, Day)
    ).

unit(days, days, 1).
unit(weeks, days, 7).
unit(months, months, 1).
unit(years, months, 12).

%!  periods_between(+Unit, +From, +To, -Count) is det.
%
%   Count is the number of whole Units from From to To, negative if To is the earlier.

periods_between(Unit, From, To, Count) :-
    parts(From, Year0, Month0, Day0),
    parts(To, Year, Month, Day),
    unit(Unit, Base, Size),
    (   To @< From
    ->  periods_between(Unit, To, From, Back),
        Count is -Back
    ;   Base == days
    ->  day_number(From, Start),
        day_number(To, End),
        Count is (End-Start)//Size
    ;   Day < Day0,
        \+ month_length(Year, Month, Day)
    ->  Count is (12*(Year-Year0) + Month-Month0 - 1)//Size
    ;   Count is (12*(Year-Year0) + Month-Month0)//Size
    ).
