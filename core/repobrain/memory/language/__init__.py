"""Reading English statements without a model. Everything here is a pure function of text."""
