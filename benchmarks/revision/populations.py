"""Random rows for each theory. The last columns of each table are irrelevant."""

from typing import Any

import numpy as np
from numpy.random import Generator


def _kinds(rng: Generator, rows: int, **shares: float) -> Any:
    return rng.choice([*shares], rows, p=[*shares.values()])


def _whole(values: Any, step: int = 1) -> Any:
    return np.rint(values / step).astype(int) * step


def loan(rng: Generator, rows: int) -> dict[str, Any]:
    income = _whole(rng.lognormal(10.9, 0.45, rows), 100)
    return {
        "age": rng.integers(15, 76, rows),
        "income": income,
        "debt": _whole(income * rng.beta(2, 6, rows), 100),
        "score": _whole(rng.normal(705, 75, rows).clip(300, 850)),
        "job": _kinds(rng, rows, employed=0.55, self_employed=0.2, retired=0.17, unemployed=0.08),
        "tenure": rng.integers(0, 13, rows),
        "defaults": rng.poisson(0.55, rows),
        "children": rng.poisson(1.2, rows),
        "region": _kinds(rng, rows, north=0.3, south=0.3, east=0.2, west=0.2),
    }


def claims(rng: Generator, rows: int) -> dict[str, Any]:
    return {
        "amount": _whole(rng.lognormal(7.9, 0.9, rows), 10),
        "car_value": _whole(rng.lognormal(9.4, 0.5, rows), 100),
        "cause": _kinds(rng, rows, collision=0.4, weather=0.3, theft=0.3),
        "cover": _kinds(rng, rows, full=0.55, partial=0.38, liability=0.07),
        "policy_months": _whole(rng.exponential(36, rows)),
        "days_late": _whole(rng.exponential(10, rows)),
        "past_claims": rng.poisson(1.2, rows),
        "photos": rng.poisson(4, rows),
        "police_report": _kinds(rng, rows, filed=0.6, absent=0.4),
        "garage": _kinds(rng, rows, approved=0.55, other=0.45),
        "driver_age": rng.integers(18, 85, rows),
        "mileage": _whole(rng.gamma(3, 25_000, rows), 100),
        "channel": _kinds(rng, rows, app=0.5, phone=0.3, broker=0.2),
    }


def discharge(rng: Generator, rows: int) -> dict[str, Any]:
    return {
        "age": rng.integers(20, 93, rows),
        "pulse": _whole(rng.normal(82, 15, rows)),
        "pressure": _whole(rng.normal(122, 17, rows)),
        "temperature": rng.normal(37.2, 0.6, rows).round(1),
        "oxygen": _whole(rng.normal(96, 2.6, rows).clip(80, 100)),
        "pain": rng.binomial(10, 0.38, rows),
        "walks": _kinds(rng, rows, unaided=0.65, aided=0.28, unable=0.07),
        "home": _kinds(rng, rows, family=0.5, alone=0.3, care_home=0.2),
        "distance": _whole(rng.exponential(27, rows)),
        "surgery": _kinds(rng, rows, minor=0.65, major=0.35),
        "height": _whole(rng.normal(170, 10, rows)),
        "ward": _kinds(rng, rows, east=0.4, west=0.4, annex=0.2),
    }


POPULATIONS = {"loan": loan, "claims": claims, "discharge": discharge}
