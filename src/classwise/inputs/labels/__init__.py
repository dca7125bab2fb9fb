"""Labels as codes that all files share, and the labels that scores give."""
