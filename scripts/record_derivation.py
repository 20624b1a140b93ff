"""Writes the results in tests/derive/recorded again, after a deliberate change or for an edit added by hand."""

from tests.derive import records

if __name__ == "__main__":
    records.write([case for path in records.files() for case, _ in records.read(path)])
