"""Figures that drop into a paper unchanged."""
