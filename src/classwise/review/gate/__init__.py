"""Decides whether the candidates may be merged."""
