import sys

from benchmarks.sweep import run

run(sys.argv[1:])
