"""Seeded mutations of valid input: each must give a result or an `ml.Error`, and soon."""

import re
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.stress.faults import report
from benchmarks.stress.readers import Files
from benchmarks.stress.samples import kinds, unzipped, zipped
from benchmarks.stress.trials import Trials

_TRIALS_PER_SHARE = 50
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_WORDS = r"""0 -1 1e999 1e-999 0.0 1/0 1r3 0x 0'a nan inf 99999999999999999999 [] {} () '' X _
    :- --> .. /* */ if not is true null f() a/b a:b [a|b] f(X) \x \u0 '\xD800\'"""
_MARKS = "()[]{}'\"`\\,.;:|%#@?_-+*/=<>!\n\r\t\0 。（²٣İß\u2028\ufeff\x85😀"
_ODD = [*_MARKS, *_WORDS.split(), "9" * 5000]


def mutated(data: bytes, random: Random) -> bytes:
    """Most changes are of whole tokens, so that they get past the first checks."""
    if random.random() < 0.1:
        at = random.randrange(len(data) + 1)
        return data[:at] + random.choice([b"", random.randbytes(2) + data[at + 1 :]])
    tokens = _TOKEN.findall(data.decode(errors="surrogateescape"))
    words = [at for at, token in enumerate(tokens) if token[0].isalnum()] or [0]
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        at = random.choice([random.choice(words), random.randrange(len(tokens) + 1)])
        end, other = at + random.choice([0, 1, 1, 1, 2, 6]), random.randrange(len(tokens) + 1)
        copied = tokens[other : other + random.choice([1, 1, 4, 12])]
        odd = [random.choice(_ODD)]
        tokens[at:end] = random.choice([[], odd, odd, copied, tokens[at:end] * 2])
    return "".join(tokens).encode(errors="surrogateescape")


def stretched(data: bytes, random: Random, size: int) -> bytes:
    """With a few tokens repeated, which finds recursion and quadratic time."""
    tokens = _TOKEN.findall(data.decode(errors="surrogateescape"))
    at = random.randrange(len(tokens))
    part = "".join(tokens[at : at + random.randint(1, 8)])
    part = part if random.random() < 0.8 else random.choice(_ODD) + " "
    tokens.insert(at, part * (size // len(part)))
    return "".join(tokens).encode(errors="surrogateescape")


def spoilt(files: Files, random: Random) -> Files:
    """An archive is mostly spoilt inside, or its checksums would catch everything."""
    name = random.choice([next(iter(files)), random.choice([*files])])
    if name.endswith(".zip") and random.random() < 0.9:
        return {name: zipped(spoilt(dict(reversed(unzipped(files[name]).items())), random))}
    return files | {name: mutated(files[name], random)}


def run(scale: float, seed: int) -> None:
    with TemporaryDirectory() as scratch, Trials(seconds=10) as trials:
        every = kinds(Path(scratch))
        for kind in every:
            refused = trials.outcomes["refused"]
            for files in kind.samples:
                trials.read(kind.reader, files, kind.name)
            if trials.outcomes["refused"] > refused:
                trials.faults.append(f"{kind.name}: a valid sample was refused")
            random = Random(f"{seed} {kind.name}")
            for _ in range(round(kind.share * _TRIALS_PER_SHARE * scale)):
                trials.read(kind.reader, spoilt(random.choice(kind.samples), random), kind.name)
    report(f"Fuzzing {len(every)} kinds of input", trials.summary(), trials.faults)
