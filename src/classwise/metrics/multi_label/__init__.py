"""What differs where a row has any number of labels."""
