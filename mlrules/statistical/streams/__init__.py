"""Learning from a stream of rows, in bounded memory."""
