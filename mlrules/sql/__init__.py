"""Rules as SQL, in DuckDB's dialect. It knows no table and no engine, only their descriptions."""
