"""The dashboard: the report's tables, leading to the attempts behind them."""
