"""Measures of any system's audio: the papers' formulas, and the machine judges."""
