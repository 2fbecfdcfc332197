"""Types of unit, the layer that blocks of them make, and the RBM that two layers make.

Their mathematics keeps to the Python array API, so it runs on whatever arrays a back end holds.
"""
