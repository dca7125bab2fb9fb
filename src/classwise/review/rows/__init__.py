"""The rows behind the numbers: examples for the page, and every row for an export."""
