"""Correcting a note: the text, its toolbar, and the commands behind them."""
