"""Speed beside the peers, in one run: ./run bench [SUITE...]."""
