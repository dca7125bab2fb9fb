"""This package writes a `Review` in each format. It computes no metric and words no verdict."""
