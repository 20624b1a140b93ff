import os

import yaml

OWN = os.path.join(os.path.dirname(__file__), "CustomKernels")


def getCustomKernelConfig(name, directory=OWN):
    with open(os.path.join(directory, f"{name}.s")) as file:
        return yaml.safe_load(file.read().partition("\n---\n")[2].partition("\n...")[0])["custom.config"]


def getCustomKernelContents(name, directory=OWN):
    with open(os.path.join(directory, f"{name}.s")) as file:
        return file.read()
