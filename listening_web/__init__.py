"""Stimuli to ratings: trial plans, the store, the listener's pages and the dashboard."""
