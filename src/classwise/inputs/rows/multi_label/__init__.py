"""The rows of multi-label data: encoding its answers, and cross-examining them."""
