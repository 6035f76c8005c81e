"""Exact samplers and budgets. Nothing here knows any geometry."""
