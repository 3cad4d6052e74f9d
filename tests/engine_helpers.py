"""What the tests of the engine share."""

LOOPS = """
ok(1).
spin if repeat, fail.
stubborn if catch(spin, _, stubborn).
grow(N, [N|T]) if M is N + 1, grow(M, T), ok(_).
nat(0). nat(N) if nat(M), N is M + 1.
"""


def column(engine, goal, **options):
    return [answer["X"] for answer in engine.ask(goal, **options)]
