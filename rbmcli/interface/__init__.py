"""The public functions. Like cli/, they only turn their arguments into calls of api/.

Keywords are checked against the commands' own options, so that each limit is written once.
"""

import logging

# Without a handler, Python would print warnings.
logging.getLogger("rbmcli").addHandler(logging.NullHandler())
