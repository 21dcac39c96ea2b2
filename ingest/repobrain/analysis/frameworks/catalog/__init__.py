"""One module for each framework, with its descriptions in `FRAMEWORKS`."""
