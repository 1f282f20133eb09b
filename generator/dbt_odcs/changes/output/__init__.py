"""Writes reviews as text, JSON and Markdown."""
