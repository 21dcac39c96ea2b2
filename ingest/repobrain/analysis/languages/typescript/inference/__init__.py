"""What expressions stand for, and the links that follow from it."""
