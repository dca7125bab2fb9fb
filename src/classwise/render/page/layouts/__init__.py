"""Works out what the templates cannot. Each loads its own with `layout`, when it is needed."""
