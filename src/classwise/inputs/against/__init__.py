"""`--against` and `--history`: the runs as Git has them. `load.py` is the way in."""
