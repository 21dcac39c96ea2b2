import os

# An installed program has its bytecode, so a checkout is timed with its own too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
