"""The names that `import rbmcli` gives: the commands' own code, on arrays and models in hand."""

import logging

# Without a handler, Python would print warnings.
logging.getLogger("rbmcli").addHandler(logging.NullHandler())
