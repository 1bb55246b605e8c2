"""DuckDB, with no output of its own."""

import duckdb


def connect(**settings: str) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config=dict(settings))
    # In a notebook without ipywidgets the bar is off already, and DuckDB refuses to be told so.
    if db.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        db.execute("SET enable_progress_bar = false")
    return db
