"""The one verdict on a change, which every front end shows."""
