"""Running theories in SWI-Prolog, in a worker process."""
