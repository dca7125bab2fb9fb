"""The two kinds of interval, score and jackknife, and what widens either."""
