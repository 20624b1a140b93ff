"""Record the fingerprints of a TensileLite package, so that reports can name that revision.

Usage: python scripts/fingerprint.py "hipBLASLt 0.12.1" path/to/tensilelite/Tensile
"""

import json
import sys
from pathlib import Path

from yamlcheck.upstream.sources import SOLUTION_FILES, read_sources
from yamlcheck.upstream.survey import FINGERPRINTS
from yamlcheck.upstream.syntax import fingerprints, normalised


def main(revision: str, package: str) -> None:
    sources = dict(read_sources(package))
    module = next((normalised(sources[name]) for name in SOLUTION_FILES if name in sources), None)
    if module is None:
        sys.exit(f"{package} has no {' or '.join(SOLUTION_FILES)} that Python can parse")
    path = Path(FINGERPRINTS)
    known = json.loads(path.read_bytes()) | {revision: fingerprints(module)}
    path.write_text(json.dumps(known, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
