"""The logs of evaluation tools, whose readers name the roles of their columns themselves."""
