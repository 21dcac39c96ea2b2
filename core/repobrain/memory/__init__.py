"""Remember, recall and supersede."""
