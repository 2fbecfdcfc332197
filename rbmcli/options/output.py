"""Where results go."""

from rbmcli.options.common import HOPFIELD_MODEL, RBM_MODEL
from rbmcli.options.option import Option, switch
from rbmcli.options.values import CSV_FILE, FILE, choice


def file(help: str, default: str = "-") -> Option:
    return Option("output", FILE, help, default, short="-o")


def _formats(*names: str) -> Option:
    return Option("to", choice(*names), "Output format.", unset="by suffix")


JSON = switch("as_json", "Print JSON.")
FORCE = switch("force", "Allow replacing a model or an input file.")
OUTPUT = file("Where results go; - is standard output.")
TO = _formats("csv", "glyphs", "fasta", "images", "h5", "npy", "npz", "png", "svg", "pdf")
TO_TABLE = _formats("csv", "h5", "npy", "npz")
TO_PICTURE = _formats("png", "svg", "pdf")
ROWS = (OUTPUT, TO, FORCE, JSON)
RECORDS = (file("The CSV file to write."), FORCE, JSON)
NEW_RBM = (file("The model to write.", RBM_MODEL.default), FORCE)
NEW_HOPFIELD = (file("The model to write.", HOPFIELD_MODEL.default), FORCE)
ANY_FILE = file("The file to write.")
NAMED_FILE = Option("output", FILE, ANY_FILE.help, required=True, short="-o")
TABLE = Option("output", CSV_FILE, "Write the table as CSV.", unset="print it aligned", short="-o")
PICTURE = Option("output", FILE, "A PNG, SVG or PDF file.", unset="the terminal", short="-o")


def chart(default: str) -> tuple[Option, ...]:
    return file(PICTURE.help, default), TO_PICTURE, FORCE
