"""The command line: parse, call the API, print.

Modules here import NumPy and the rest of the package inside their commands, so that help is quick.
"""
