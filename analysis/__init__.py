"""Numbers to conclusions: importers, screening, intervals, comparisons, figures and the report."""
