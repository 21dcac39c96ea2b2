"""Where a frozen build starts."""

import os

from repobrain.cli.main import main

# The loader has read this already. git, WebKit and the browser need the user's own value.
os.environ.pop("LD_LIBRARY_PATH", None)
if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
    os.environ["LD_LIBRARY_PATH"] = original
# Any RepoBrain that we start, directly or through git or an editor, is a program of its own.
for name in [name for name in os.environ if name.startswith("_PYI_")]:
    del os.environ[name]

main()
