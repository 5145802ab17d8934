"""Runs the commands of a page of the manual, and puts what they print in place of what it shows.

An indented line `$ COMMAND` is run, and the indented lines below it are its output, of which a line `...` leaves out
any number. An indented `collsim ...` without the prompt must only succeed. A command that should fail ends with
`# exit status N`. A fenced block with a name after its language, as in "```yaml mine.yaml", is first written to that
file.
"""
import difflib
import os
import re
import subprocess
from pathlib import Path

INDENT = "    "
PROMPT = INDENT + "$ "
GAP = "..."
HOME = "/home/you/collsim"

PARTS = re.compile(
    r"^```\w* ?(?P<file>\S*)\n(?P<content>(?s:.*?))^```$"
    r"|^ {4}\$ (?P<shown>(?:.*\\\n)*.*)\n(?P<output>(?:\n* {4}(?!\$ ).*\n)*)"
    r"|^ {4,}(?P<silent>collsim (?:.*\\\n)*.*)",
    re.MULTILINE,
)


class CommandError(Exception):
    pass


def run(command: str, folder: Path, binary: Path) -> list[str]:
    """The lines of both streams, as a terminal would show them to someone whose checkout is HOME."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": f"{binary.parent}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    stated = re.search(r"# exit status (\d)$", command)
    if done.returncode != (int(stated[1]) if stated else 0):
        raise CommandError(f"exit status {done.returncode} from\n{command}\n{done.stdout}")
    text = done.stdout.replace(str(binary.parent), HOME + "/build").replace(str(folder), HOME)
    return [line.rstrip() for line in text.rstrip().splitlines()]


def excerpt(printed: list[str], shown: list[str]) -> list[str]:
    """The lines of `printed` that stand where `shown` has lines, with the same gaps."""
    pieces: list[list[str]] = [[]]
    for line in shown:
        if line == GAP:
            pieces.append([])
        else:
            pieces[-1].append(line)
    if len(pieces) == 1:
        return printed
    head, *middle, tail = pieces
    lines = printed[:len(head)]
    rest = printed[len(head):]
    for piece in middle:
        windows = [rest[start:start + len(piece)] for start in range(len(rest))] or [[]]
        best = piece if piece in windows else max(windows, key=lambda window: likeness(window, piece))
        lines += [GAP, *best]
        rest = rest[windows.index(best) + len(best):]
    return [*lines, GAP, *rest[max(0, len(rest) - len(tail)):]]


def likeness(first: list[str], second: list[str]) -> float:
    return difflib.SequenceMatcher(None, "\n".join(first), "\n".join(second)).ratio()


def with_true_output(page: str, folder: Path, binary: Path) -> str:
    def replace(part: re.Match[str]) -> str:
        if part["file"]:
            (folder / part["file"]).write_text(part["content"])
        if part["silent"]:
            run(part["silent"], folder, binary)
        if not part["shown"]:
            return part[0]
        shown = [line.removeprefix(INDENT) for line in part["output"].splitlines()]
        lines = excerpt(run(part["shown"], folder, binary), shown)
        return PROMPT + part["shown"] + "\n" + "".join((INDENT + line).rstrip() + "\n" for line in lines)

    return PARTS.sub(replace, page)
