"""What the window draws: nodes and edges of the graph, as pictures."""
