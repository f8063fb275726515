"""The files that users write: `scholarcat.toml` and `corrections.toml`."""
