"""Writes the HTML page, and prints it as a PDF."""
