"""Structure mapping beside SME v4, with the cases loaded and every mapping's inferences included.

MLRULES_DATA names the folder that holds analogy/. MLRULES_SME names an SBCL core image in which
SME is loaded; without it, SME's scores and times are those recorded in analogy/reference.tsv.
"""

import csv
import json
import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean

import mlrules as ml
from benchmarks.measure import best, faster, row

DATA = Path(os.environ.get("MLRULES_DATA", "../shared/data")) / "analogy"
TOLERANCE = 1e-4

# Both sides take the best of up to 10 rounds, or of as many as start within a second.
ROUNDS, SECONDS = 10, 1
TIMING = f"""
(defun now () (multiple-value-bind (s us) (sb-ext:get-time-of-day) (+ s (/ us 1d6))))
(defun timed (folder vocabulary base target filters)
  (let* ((sme:*sme-vocabulary-path* folder)
         (sme:*sme-description-path* folder)
         (sme:*vocabulary* (sme:vocabulary-from-file vocabulary))
         (base (sme:dgroup-from-file base))
         (target (sme:dgroup-from-file target)))
    (loop with first = (now) repeat {ROUNDS} for start = (now) while (< (- start first) {SECONDS})
          for sme = (sme:define-sme base target)
          do (sme::match-with-appropriate-filters sme filters)
          minimize (- (now) start) into seconds
          maximize (reduce #'max (sme::mappings sme) :key #'sme::score) into score
          finally (format t "~&timed ~,7F ~,7F~%" seconds score))))
"""

Comparison = dict[str, str]
Result = tuple[float, float]
"""Seconds, and the best score."""

load = cache(ml.load)


def with_sme(image: str, comparison: Comparison) -> Result:
    folder = DATA.resolve() / comparison["set"]
    names = f"{folder}/", next(folder.glob("*.vcb")).stem, comparison["base"], comparison["target"]
    quoted = " ".join(json.dumps(name, ensure_ascii=False) for name in names)
    filters = "nil" if comparison["filter"] == "none" else "'((sme-data::identical-functions))"
    command = ["sbcl", "--core", image, "--dynamic-space-size", "4096", "--script"]
    script = f"{TIMING}(timed {quoted} {filters})"
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"MLRULES_SME must name an SBCL core image with SME loaded:\n{done.stderr[:800]}")
    seconds, score = done.stdout.rpartition("timed")[2].split()
    return float(seconds), float(score)


def as_recorded(comparison: Comparison) -> Result:
    return float(comparison["sme_cpu_ms"]) / 1000, float(comparison["sme_score"])


def with_mlrules(comparison: Comparison) -> Result:
    sides = [load(DATA / comparison["set"] / f"{comparison[s]}.dgr") for s in ("base", "target")]
    is_filtered = comparison["filter"] != "none"
    mappings = partial(ml.map_analogy, *sides, identical_functions=is_filtered)
    score, times = mappings()[0].score, []
    while len(times) < ROUNDS and sum(times) < SECONDS:
        times.append(best(lambda: [mapping.inferences for mapping in mappings()], 1))
    return min(times), score


def report(peer: str, ours: list[Result], theirs: list[Result]) -> None:
    (times, scores), (peer_times, peer_scores) = zip(*ours, strict=True), zip(*theirs, strict=True)
    work = f"{len(ours)} analogies"
    faster(f"{work}, geometric mean", geometric_mean(times), peer, geometric_mean(peer_times), 5)
    faster(f"{work}, in total", sum(times), peer, sum(peer_times), 20)
    ratios = [own / other for own, other in zip(scores, peer_scores, strict=True)]
    lower, higher = sum(r < 1 - TOLERANCE for r in ratios), sum(r > 1 + TOLERANCE for r in ratios)
    result, target = f"{lower} lower, {higher} higher", "0 lower, 20 higher"
    span = f"{min(ratios):.3f}× to {max(ratios):.3f}×"
    row(f"{work}, best score", span, peer, result, target, lower == 0 and higher >= 20)


def run() -> None:
    if not (DATA / "reference.tsv").is_file():
        return print(f"Analogy is skipped: {DATA} is absent. Set MLRULES_DATA.", file=sys.stderr)
    comparisons = csv.DictReader((DATA / "reference.tsv").read_text().splitlines(), delimiter="\t")
    if image := os.environ.get("MLRULES_SME"):
        peer, with_peer = "SME", partial(with_sme, image)
    else:
        peer, with_peer = "SME as recorded, not in this run (set MLRULES_SME)", as_recorded
    ours, theirs = zip(*((with_mlrules(c), with_peer(c)) for c in comparisons), strict=True)
    return report(peer, [*ours], [*theirs])
