"""The conversion methods, a module each. `table.py` gives them their names."""
