"""The two policies: ten rules for small loans, and two hundred for mortgages."""

from collections.abc import Iterator
from itertools import product

from benchmarks.deciding.workload import Workload, hundredths, one_of, rules, whole

LOAN_RULES = """
approve: adult, stable, good_credit, not risky
adult: age >= 18
stable: job = employed, tenure >= 2
stable: job = self_employed, tenure >= 4, income > 50000
stable: job = retired, income > 30000
good_credit: score >= 700
good_credit: score >= 620, defaults = 0, debt_ratio < 0.25
risky: defaults > 1
risky: debt_ratio > 0.45
"""
LOAN = Workload(
    "Loan policy",
    {
        "age": whole(16, 80),
        "income": whole(10, 150, 1000),
        "debt": whole(0, 50, 1000),
        "score": whole(450, 850),
        "job": one_of("employed", "employed", "self_employed", "retired", "unemployed"),
        "tenure": whole(0, 15),
        "defaults": one_of(0, 0, 0, 1, 2),
    },
    {"debt_ratio": ("debt", "income")},
    rules(LOAN_RULES.splitlines()),
)

# The keywords of each column, from the safest to the riskiest.
JOBS = ["civil_servant", "employed", "retired", "contractor", "self_employed", "seasonal"]
SECTORS = ["health", "education", "technology", "retail", "building", "hospitality"]
REGIONS = ["capital", "north", "east", "south", "west", "islands"]
HOMES = ["house", "terrace", "flat", "new_build", "mobile"]
PURPOSES = ["purchase", "remortgage", "equity_release"]
USES = ["residence", "second_home", "rental"]

MORTGAGE_RULES = """
approve: eligible, creditworthy, affordable, secured, not knocked_out
approve: eligible, exception, secured, not knocked_out
eligible: of_age, resident, stable, not over_limit
of_age: age >= 21, age <= 55
of_age: age >= 21, age <= 65, term <= 20
of_age: age >= 21, age <= 75, term <= 15, ltv <= 0.6
of_age: age >= 18, backing = guarantor
resident: residency = citizen
resident: residency = permanent, tenure >= 1
resident: residency = visa, tenure >= 3, ltv <= 0.75
affordable: within_means, not rate_shock
affordable: within_means, cushioned
secured: within_ltv, not flood_exposed
exception: cushioned, score >= 760, dti <= 0.5
exception: backing = guarantor, score >= 660, dti <= 0.45, defaults = 0
exception: job = civil_servant, tenure >= 10, dti <= 0.48, score >= 640
exception: purpose = remortgage, ltv <= 0.5, defaults = 0, utilisation < 0.5
knocked_out: score < 560
knocked_out: dti > 0.65
knocked_out: defaults > 2
knocked_out: bad_history, not rehabilitated
knocked_out: home = mobile, use = rental
knocked_out: purpose = equity_release, age < 30, ltv > 0.7
knocked_out: utilisation > 0.95, enquiries > 4
bad_history: defaults = 2
bad_history: defaults = 1, enquiries > 3
bad_history: defaults = 1, utilisation > 0.8
rehabilitated: cushioned, tenure >= 8
rehabilitated: score >= 740, utilisation < 0.3
cushioned: savings >= 100000
cushioned: savings >= 50000, dti <= 0.25
cushioned: savings >= 25000, backing = guarantor
"""


def grid(*axes: list) -> Iterator[tuple]:
    """Each combination of keywords, after the sum of their ranks of risk."""
    for cell in product(*map(enumerate, axes)):
        ranks, keywords = zip(*cell, strict=True)
        yield sum(ranks), *keywords


def rate_sheets() -> Iterator[str]:
    """The tables of a lender's manual, whose limits tighten as risk grows."""
    for risk, job, sector in grid(JOBS, SECTORS):
        limits = f"tenure >= {risk // 2}, income >= {24_000 + 2000 * risk}"
        yield f"stable: job = {job}, sector = {sector}, {limits}"
    for risk, region, use in grid(REGIONS, USES):
        yield f"over_limit: region = {region}, use = {use}, amount > {480_000 - 20_000 * risk}"
    for risk, purpose, defaults, ltv in grid(PURPOSES, [0, 1, 2], [0.6, 0.8, 0.95]):
        limits = f"ltv <= {ltv}, score >= {600 + 20 * risk}, utilisation <= {(95 - 5 * risk) / 100}"
        yield f"creditworthy: purpose = {purpose}, defaults = {defaults}, {limits}"
    for risk, region, dependants in grid(REGIONS, [0, 1, 2, 3]):
        limits = f"dti <= {(48 - 2 * risk) / 100}, income >= {30_000 + 3000 * risk}"
        yield f"within_means: region = {region}, dependants = {dependants}, {limits}"
    for risk, term in grid([10, 15, 20, 25, 30]):
        yield f"rate_shock: term = {term}, rate > {7.25 - risk / 4}, dti > {(35 - 2 * risk) / 100}"
    for risk, home, use, purpose in grid(HOMES, USES, PURPOSES):
        limits = f"ltv <= {(95 - 4 * risk) / 100}"
        yield f"within_ltv: home = {home}, use = {use}, purpose = {purpose}, {limits}"
    for risk, region in grid(REGIONS):
        yield f"flood_exposed: region = {region}, flood > {(97 - 2 * risk) / 100}, ltv > 0.5"
    for risk, home in grid(HOMES):
        yield f"flood_exposed: home = {home}, flood > {(95 - 3 * risk) / 100}, savings < 20000"


MORTGAGE = Workload(
    "200-rule policy",
    {
        "age": whole(18, 70),
        "residency": one_of("citizen", "citizen", "citizen", "permanent", "visa"),
        "dependants": whole(0, 3),
        "job": one_of(*JOBS),
        "sector": one_of(*SECTORS),
        "tenure": whole(0, 25),
        "income": whole(25_000, 180_000),
        "debt": whole(0, 40_000),
        "savings": whole(0, 150_000),
        "score": whole(540, 850),
        "defaults": one_of(0, 0, 0, 0, 0, 0, 1, 1, 2, 3),
        "enquiries": whole(0, 6),
        "utilisation": hundredths(0, 100),
        "backing": one_of("guarantor", "alone", "alone", "alone"),
        "purpose": one_of(*PURPOSES),
        "amount": whole(60, 420, 1000),
        "term": whole(2, 6, 5),
        "rate": hundredths(250, 800),
        "region": one_of(*REGIONS),
        "home": one_of(*HOMES),
        "use": one_of(*USES),
        "price": whole(300, 800, 1000),
        "flood": hundredths(0, 100),
    },
    {"dti": ("debt", "income"), "ltv": ("amount", "price")},
    rules([*MORTGAGE_RULES.splitlines(), *rate_sheets()]),
)
