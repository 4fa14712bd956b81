"""The speech plugin."""
