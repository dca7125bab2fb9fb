"""Tells an engine's frame by its type, without importing the engine."""

ENGINES = {"polars": "Polars", "pyspark": "Spark", "dask": "Dask", "duckdb": "DuckDB"}


def engine_name(data: object) -> str | None:
    """Name the engine whose frame this is, if any."""
    engine = ENGINES.get(type(data).__module__.partition(".")[0].lstrip("_"))
    return engine if engine and hasattr(type(data), "columns") else None
