"""The script that starts a worker. Its arguments are the folders of the packages that the host lends it."""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location


class _Lender:
    """Asked last, so an interpreter's own copy of a package wins."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        lent = {os.path.basename(folder): os.path.join(folder, "__init__.py") for folder in sys.argv[1:]}
        return spec_from_file_location(name, lent[name]) if name in lent else None


if __name__ == "__main__":
    folder = os.path.dirname(os.path.abspath(__file__))
    del sys.path[0]  # this folder, where our modules would hide those of the same name
    sys.meta_path.append(_Lender)
    package = sys.modules["yamlcheck_worker"] = type(sys)("yamlcheck_worker")
    package.__path__ = [folder]
    __import__("yamlcheck_worker.server").server.serve()
