"""Rewrites the output that the manual shows, or checks that it is true. Checks the links either way."""
import argparse
import difflib
import shutil
import sys
import tempfile
from pathlib import Path

from links import broken_links
from transcript import CommandError, with_true_output

ROOT = Path(__file__).resolve().parents[2]


def true_text(page: Path, binary: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for inputs in "examples", "scenarios":
            shutil.copytree(ROOT / inputs, folder / inputs)
        return with_true_output(page.read_text(), folder, binary)


def faults_of(page: Path, binary: Path, only_checks: bool) -> list[str]:
    faults = [f"the link to {link} leads nowhere" for link in broken_links(page)]
    try:
        text = true_text(page, binary)
    except CommandError as error:
        return [*faults, str(error)]
    changes = "".join(difflib.unified_diff(page.read_text().splitlines(True), text.splitlines(True), "shown", "true"))
    if changes and only_checks:
        faults.append(f"it is out of date; `./dev manual` rewrites it\n{changes}")
    elif changes:
        page.write_text(text)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/collsim")
    parser.add_argument("--check", action="store_true", help="change no page")
    parser.add_argument("pages", nargs="*", type=Path, default=[ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))])
    options = parser.parse_args()
    status = 0
    for page in options.pages:
        for fault in faults_of(page, options.binary.resolve(), options.check):
            print(f"{page}: {fault}", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
