"""The script that starts a worker: it makes this folder a package, and serves."""

import os
import sys

if __name__ == "__main__":
    folder = os.path.dirname(os.path.abspath(__file__))
    # Python has put this folder on the path, where our modules would hide those of the same name.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(folder)]
    package = sys.modules["yamlcheck_worker"] = type(sys)("yamlcheck_worker")
    package.__path__ = [folder]
    __import__("yamlcheck_worker.server").server.serve()
