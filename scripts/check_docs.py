"""Check the manual: its links lead somewhere, and its README and walk-throughs run as written.

Name pages as arguments to run only those.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    def leads_somewhere(link: str) -> bool:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    return [link for link in links if not leads_somewhere(link)]


def script(page: Path) -> str:
    """The page's sh blocks, less the lines that install."""
    blocks = FENCED.findall(page.read_text(encoding="utf-8"))
    lines = (line for kind, text in blocks if kind == "sh" for line in text.splitlines())
    return "\n".join(line for line in lines if not line.startswith("pip install"))


def failure(page: Path) -> str | None:
    """Run the page in a folder of its own. If a line fails, return the transcript up to it."""
    if not (commands := script(page)):
        return "It has no sh block."
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "data", Path(folder) / "data")
        result = subprocess.run(
            ["bash", "-euxo", "pipefail", "-c", commands],
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
    return f"{result.stdout}Exit status {result.returncode}." if result.returncode else None


def main(names: list[str]) -> int:
    readme, docs = ROOT / "README.md", ROOT / "docs"
    faults = [
        f"{page}: broken link {link}"
        for page in [readme, *sorted(docs.rglob("*.md"))]
        for link in broken_links(page)
    ]
    for page in [*map(Path, names)] or [readme, *sorted(docs.glob("walkthroughs/*.md"))]:
        print(f"running {page.name}", flush=True)
        if transcript := failure(page):
            faults.append(f"{page} failed:\n{transcript}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
