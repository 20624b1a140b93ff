"""Record the fingerprints of a TensileLite package, so that reports can name that revision."""

import argparse
import json
import sys
from pathlib import Path

from yamlcheck.upstream.reject_sites import REJECT_SITES, sites_in
from yamlcheck.upstream.sources import SOLUTION_FILES, read_sources
from yamlcheck.upstream.survey import FINGERPRINTS
from yamlcheck.upstream.syntax import fingerprints, normalised


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", help='the name for reports, such as "hipBLASLt 0.12.1"')
    parser.add_argument("package", help="the folder tensilelite/Tensile or tensilelite/tensilelite")
    parser.add_argument("--reject-lines", type=Path, help="for the base revision: JSON of each reject id's lines")
    arguments = parser.parse_args()

    sources = dict(read_sources(arguments.package))
    module = next((normalised(sources[name]) for name in SOLUTION_FILES if name in sources), None)
    if module is None:
        sys.exit(f"{arguments.package} has no {' or '.join(SOLUTION_FILES)} that Python can parse")
    _write(FINGERPRINTS, json.loads(Path(FINGERPRINTS).read_bytes()) | {arguments.revision: fingerprints(module)})
    if arguments.reject_lines:
        at = {line: site for call, site in sites_in(module) for line in range(call.lineno, call.end_lineno + 1)}
        lines = json.loads(arguments.reject_lines.read_bytes())
        sites = {id: sorted({at[line] for line in lines[id] if line in at}) for id in sorted(lines)}
        _write(REJECT_SITES, {id: found for id, found in sites.items() if found})


def _write(path: str, table: dict[str, object]) -> None:
    rows = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    Path(path).write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
