"""Matching: which template holds the wanted rows, and which of its fields each column is."""
