"""Files and frames as typed columns, and results as files."""
