"""Stage 4: labels into codes that all files share, and scores into labels."""
