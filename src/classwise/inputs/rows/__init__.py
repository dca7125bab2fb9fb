"""The rows: encoding them as the schemas say, matching files, and checking the result."""
